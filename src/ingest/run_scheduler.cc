#include "ingest/run_scheduler.h"

#include <utility>

namespace tensorglass {
namespace {

uint64_t TotalSize(const RunFolder& folder) {
  uint64_t total = 0;
  for (const std::string& name : folder.files)
    total += StatPath(JoinPath(folder.path, name)).value_or(FileStatus{}).size;
  return total;
}

}  // namespace

RunScheduler::RunScheduler(Store& store, size_t threads)
    : store_(store), scanner_(store.tags(), pool_, {}), pool_(threads) {}

void RunScheduler::Offer(const RunFolder& folder) {
  const auto [entry, is_new] = runs_.try_emplace(folder.name);
  TrackedRun& run = entry->second;
  run.last_walk = walk_;
  if (is_new) run.name = folder.name;
  const bool is_first_pass = walk_ == 1;
  if (is_first_pass) {
    run.counts_in_progress = true;
    store_.AddProgress({.runs_total = 1, .bytes_total = TotalSize(folder)});
  }

  const std::scoped_lock lock(mutex_);
  if (is_first_pass) ++first_pass_left_;
  if (!folder.is_due && run.path == folder.path && run.file_names == folder.files) return;
  run.path = folder.path;
  run.file_names = folder.files;
  Schedule(run);
}

void RunScheduler::FinishWalk() {
  const std::scoped_lock lock(mutex_);
  for (auto entry = runs_.begin(); entry != runs_.end();) {
    TrackedRun& run = entry->second;
    if (run.last_walk != walk_ && !run.file_names.empty()) {
      run.file_names.clear();
      Schedule(run);
    }
    entry = run.file_names.empty() && !run.is_busy ? runs_.erase(entry) : std::next(entry);
  }
  if (walk_++ == 1) CountFirstPassDone();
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
  run.is_due = true;
  if (std::exchange(run.is_busy, true)) return;
  ++busy_runs_;
  pool_.Submit([this, &run] { RunJob(run); });
}

void RunScheduler::RunJob(TrackedRun& run) {
  std::unique_lock lock(mutex_);
  run.is_due = false;
  const std::string path = run.path;
  const std::vector<std::string> file_names = run.file_names;
  lock.unlock();

  const bool changed = Refresh(run, path, file_names);
  const bool ends_first_pass = std::exchange(run.counts_in_progress, false);
  if (ends_first_pass) store_.AddProgress({.runs_done = 1});

  lock.lock();
  changed_lately_ |= changed;
  if (ends_first_pass) CountFirstPassDone();
  run.is_busy = false;
  if (run.is_due) Schedule(run);
  --busy_runs_;
}

bool RunScheduler::Refresh(TrackedRun& run, const std::string& path,
                           const std::vector<std::string>& file_names) {
  std::map<std::string, FileFollower> kept;
  std::vector<FileFollower*> followers;
  for (const std::string& name : file_names) {
    const std::string file_path = JoinPath(path, name);
    kept.insert(run.followers.extract(file_path));
    followers.push_back(&kept.try_emplace(file_path, file_path).first->second);
  }
  run.followers = std::move(kept);

  RangeScanner::OnProgress on_progress;
  if (run.counts_in_progress)
    on_progress = [this](uint64_t bytes) { store_.AddProgress({.bytes_done = bytes}); };
  Run::Files files(followers.size());
  pool_.ParallelFor(followers.size(),
                    [&](size_t i) { files[i] = followers[i]->Refresh(scanner_, on_progress); });
  std::erase(files, nullptr);

  if (files == run.published) return false;
  run.published = files;
  store_.Publish(run.name, path, std::move(files));
  return true;
}

// Needs mutex_.
void RunScheduler::CountFirstPassDone() {
  if (--first_pass_left_ > 0) return;
  store_.AddProgress({.done = true});
  first_pass_done_.notify_all();
}

}  // namespace tensorglass
