#include "ingest/run_scheduler.h"

#include <utility>

namespace tensorglass {

RunScheduler::RunScheduler(Store& store, size_t threads)
    : store_(store), scanner_(store.tags(), pool_, {}), pool_(threads) {}

void RunScheduler::Offer(const RunFolder& folder) {
  TrackedRun& run = runs_.try_emplace(folder.name, TrackedRun{folder.name, {scanner_, pool_}}).first->second;
  run.last_walk = walk_;
  const bool is_first_pass = walk_ == 1;
  if (is_first_pass) {
    run.counts_in_progress = true;
    store_.AddProgress({.runs_total = 1, .bytes_total = TotalSize({folder.path, folder.files})});
  }

  const std::scoped_lock lock(mutex_);
  if (is_first_pass) ++first_pass_left_;
  if (!folder.is_due && run.listing.path == folder.path && run.listing.file_names == folder.files) return;
  run.listing = {folder.path, folder.files};
  run_of_folder_[folder.path] = folder.name;
  run.due.all = true;
  Schedule(run);
}

void RunScheduler::FinishWalk() {
  const std::scoped_lock lock(mutex_);
  for (auto entry = runs_.begin(); entry != runs_.end();) {
    TrackedRun& run = entry->second;
    if (run.last_walk != walk_ && !run.listing.file_names.empty()) {
      run.listing.file_names.clear();
      run.due.all = true;
      Schedule(run);
    }
    entry = run.listing.file_names.empty() && !run.is_busy ? runs_.erase(entry) : std::next(entry);
  }
  std::erase_if(run_of_folder_, [this](const auto& entry) { return !runs_.contains(entry.second); });
  if (walk_++ == 1) CountFirstPassDone();
}

void RunScheduler::OnWritten(const std::string& folder, const std::string& file_name) {
  const auto name = run_of_folder_.find(folder);
  if (name == run_of_folder_.end()) return;
  TrackedRun& run = runs_.at(name->second);
  const std::scoped_lock lock(mutex_);
  run.due.names.insert(file_name);
  Schedule(run);
}

bool RunScheduler::WaitForFirstPass(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  return first_pass_done_.wait_for(lock, timeout, [this] { return first_pass_left_ == 0; });
}

void RunScheduler::ReleaseMemoryIfQuiet() {
  {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(changed_lately_, false) || busy_runs_ > 0) return;
  }
  scanner_.ReleaseMemory();
}

// Needs mutex_.
void RunScheduler::Schedule(TrackedRun& run) {
  if (std::exchange(run.is_busy, true)) return;
  ++busy_runs_;
  pool_.Submit([this, &run] { RunJob(run); });
}

void RunScheduler::RunJob(TrackedRun& run) {
  std::unique_lock lock(mutex_);
  const RunListing listing = run.listing;
  const DueFiles due = std::exchange(run.due, {});
  lock.unlock();

  RangeScanner::OnProgress on_progress;
  if (run.counts_in_progress)
    on_progress = [this](uint64_t bytes) { store_.AddProgress({.bytes_done = bytes}); };
  const bool changed = run.follower.Refresh(listing, due, on_progress);
  if (changed) store_.Publish(run.name, listing.path, run.follower.files());
  const bool ends_first_pass = std::exchange(run.counts_in_progress, false);
  if (ends_first_pass) store_.AddProgress({.runs_done = 1});

  lock.lock();
  changed_lately_ |= changed;
  if (ends_first_pass) CountFirstPassDone();
  run.is_busy = false;
  if (run.due.any()) Schedule(run);
  --busy_runs_;
}

// Needs mutex_.
void RunScheduler::CountFirstPassDone() {
  if (--first_pass_left_ > 0) return;
  store_.AddProgress({.done = true});
  first_pass_done_.notify_all();
}

}  // namespace tensorglass
