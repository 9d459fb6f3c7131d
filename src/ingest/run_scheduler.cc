#include "ingest/run_scheduler.h"

#include <algorithm>
#include <utility>

#include "base/memory_budget.h"
#include "ingest/index.h"

namespace tensorglass {
namespace {

// What is added to a run is little, and someone may be watching it.
constexpr int64_t kFollowing = INT64_MAX;
// Reading this much takes about as long as opening an index.
constexpr uint64_t kQuickBytes = uint64_t{1} << 20;

// Whoever asks for few runs has chosen them, while a page that shows all has not. So a run goes by the fewest
// that it was asked for among, then by whether it is quick to read, and then by how lately it was asked for.
int64_t UrgencyOfUnread(size_t fewest_asked, bool is_quick, uint32_t hurry) {
  constexpr size_t kMostAsked = size_t{1} << 24;
  const auto choice = static_cast<int64_t>(kMostAsked - std::min(fewest_asked, kMostAsked));
  return (choice << 33) | (int64_t{is_quick ? 1 : 0} << 32) | hurry;
}

// Each thread has buffers of its own, and the allocator keeps some more for it.
size_t AffordableThreads(size_t wanted) {
  constexpr uint64_t kBytesPerThread = uint64_t{8} << 20;
  return std::min<size_t>(wanted, std::max<uint64_t>(2, SizeOf(MemoryShare::kScanning) / kBytesPerThread));
}

}  // namespace

RunScheduler::RunScheduler(Store& store, size_t threads)
    : store_(store), scanner_(store.tags(), pool_, {}), pool_(AffordableThreads(threads)) {
  store_.SetHurryListener([this](std::span<const RunId> ids, size_t asked) { Hurry(ids, asked); });
}

RunScheduler::~RunScheduler() { store_.SetHurryListener(nullptr); }

void RunScheduler::Offer(const RunFolder& folder) {
  TrackedRun& run = runs_.try_emplace(folder.name, TrackedRun{folder.name, {scanner_, pool_}}).first->second;
  if (std::exchange(run.last_walk, walk_) == 0) Announce(run, folder);

  const std::scoped_lock lock(mutex_);
  if (!folder.is_due && run.listing.path == folder.path && run.listing.file_names == folder.files) return;
  run.listing = {folder.path, folder.files, std::string(folder.real_path)};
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

void RunScheduler::Announce(TrackedRun& run, const RunFolder& folder) {
  const uint64_t bytes = TotalSize({folder.path, folder.files});
  const bool is_quick =
      bytes <= kQuickBytes || std::ranges::all_of(folder.files, [&](const std::string& name) {
        return IsIndexed(JoinPath(folder.path, name));
      });
  run.counts_in_progress = walk_ == 1;
  if (run.counts_in_progress) store_.AddProgress({.runs_total = 1, .bytes_total = bytes});

  // Under the lock, so that whoever learns the id finds the run here.
  const std::scoped_lock lock(mutex_);
  if (run.counts_in_progress) ++first_pass_left_;
  run.id = store_.Announce(run.name);
  run.is_quick = is_quick;
  *run.urgency = UrgencyOfUnread(run.fewest_asked, is_quick, 0);
  unread_.emplace(run.id, &run);
}

void RunScheduler::Hurry(std::span<const RunId> ids, size_t asked) {
  const std::scoped_lock lock(mutex_);
  bool is_reordered = false;
  for (const RunId id : ids) {
    const auto unread = unread_.find(id);
    if (unread == unread_.end() || unread->second->fewest_asked <= asked) continue;
    if (!std::exchange(is_reordered, true)) ++hurries_;
    TrackedRun& run = *unread->second;
    run.fewest_asked = asked;
    *run.urgency = UrgencyOfUnread(asked, run.is_quick, hurries_);
  }
  if (is_reordered) pool_.Reorder();
}

// Needs mutex_.
void RunScheduler::Schedule(TrackedRun& run) {
  if (std::exchange(run.is_busy, true)) return;
  ++busy_runs_;
  pool_.Submit([this, &run] { RunJob(run); }, run.urgency);
}

void RunScheduler::RunJob(TrackedRun& run) {
  std::unique_lock lock(mutex_);
  const RunListing listing = run.listing;
  const DueFiles due = std::exchange(run.due, {});
  const bool is_unread = unread_.contains(run.id);
  lock.unlock();

  RangeScanner::OnProgress on_progress;
  if (run.counts_in_progress)
    on_progress = [this](uint64_t bytes) { store_.AddProgress({.bytes_done = bytes}); };
  const bool changed = run.follower.Refresh(listing, due, on_progress);
  if (changed || is_unread) store_.Publish(run.name, listing.path, run.follower.files());
  const bool ends_first_pass = std::exchange(run.counts_in_progress, false);
  if (ends_first_pass) store_.AddProgress({.runs_done = 1});

  lock.lock();
  changed_lately_ |= changed;
  unread_.erase(run.id);
  *run.urgency = kFollowing;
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
