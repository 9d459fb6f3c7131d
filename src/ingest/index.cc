#include "ingest/index.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>

#include "base/background_thread.h"
#include "base/memory_size.h"
#include "base/sweep.h"
#include "base/text.h"
#include "store/network_disk.h"
#include "store/outline_memory.h"

namespace tensorglass {
namespace {

using namespace std::chrono_literals;

// Writing waits for a pause in the loading, whose cores it would take, but a long load is saved as it goes.
constexpr auto kLoadingPause = 100ms;
constexpr auto kLongestWait = 1s;
// Making a file for a small record costs as much as reading its log, and little is lost without it.
constexpr auto kLongestWaitOfSmall = 10s;
constexpr uint64_t kSmallRecord = uint64_t{256} << 10;
constexpr auto kLongestFinish = 3s;

// Notes this large are of thousands of series, and outweigh their points. They are written without waiting,
// and as few of the series can be on a screen, the points then stay in the index, as after a restart.
constexpr size_t kWideNotes = size_t{1} << 20;

std::atomic<bool> keeps_points_in_memory = false;

constexpr uint64_t kDefaultLimitOnNetworkDisk = uint64_t{2} << 30;

constexpr std::string_view kChooseFolder =
    "Set XDG_CACHE_HOME to a folder of your own on a disk with room, or give --no-index.";

std::vector<std::string> SpillFolders(const Result<IndexFolder>& folder) {
  std::vector<std::string> folders;
  if (const char* chosen = std::getenv("TMPDIR"); chosen != nullptr && *chosen == '/')
    folders.emplace_back(chosen);
  folders.insert(folders.end(), {"/var/tmp", "/tmp"});  // The second is more often in memory.
  if (folder)
    folders.insert(IsOnNetworkDisk(folder->path()) ? folders.end() : folders.begin(), folder->path());
  return folders;
}

uint64_t BytesHeldIn(const IndexFolder& folder) {
  uint64_t total = 0;
  for (const IndexEntry& entry : folder.List().value_or(std::vector<IndexEntry>())) total += entry.bytes;
  return total;
}

struct ProcessState {
  std::mutex mutex;
  std::optional<uint64_t> limit;
  bool is_typed = false;
  std::shared_ptr<Index> index;
};

// Never destroyed, since the writer may outlast main. A forked child keeps it, and finds it unlocked.
ProcessState& Process() {
  static auto* const state = [] {
    const auto unlock = [] { Process().mutex.unlock(); };
    pthread_atfork([] { Process().mutex.lock(); }, unlock, unlock);
    return new ProcessState;
  }();
  return *state;
}

void SetProcessLimit(uint64_t limit, bool is_typed) {
  std::shared_ptr<Index> freed_after_unlocking;
  const std::scoped_lock lock(Process().mutex);
  Process().limit = limit;
  Process().is_typed = is_typed;
  freed_after_unlocking.swap(Process().index);
}

// Needs the state's mutex.
uint64_t LimitIn(const Result<IndexFolder>& folder) {
  const uint64_t limit = Process().limit.value_or(0);
  const bool is_lowered =
      !Process().is_typed && limit > kDefaultLimitOnNetworkDisk && folder && IsOnNetworkDisk(folder->path());
  return is_lowered ? kDefaultLimitOnNetworkDisk : limit;
}

std::shared_ptr<Index> OpenedIndex() {
  const std::scoped_lock lock(Process().mutex);
  return Process().index;
}

}  // namespace

Index::Index(const Result<IndexFolder>& folder, uint64_t limit, uint64_t largest_small_log)
    : largest_small_log_(largest_small_log), keeper_(SpillFolders(folder)) {
  if (limit == 0) return;
  if (!folder) {
    Report("$XDG_CACHE_HOME", "there is no folder for it", kChooseFolder);
    return;
  }
  if (const IoResult<void> created = folder->Create(); !created) {
    Report(folder->path(), created.error().message(), kChooseFolder);
    return;
  }
  // What is there can still be read.
  if (access(folder->path().c_str(), W_OK) != 0)
    Report(folder->path(), LastIoError().value().message(), kChooseFolder);
  folder_ = *folder;
  room_.emplace(*folder, limit);
}

std::shared_ptr<IndexFile> Index::EntryFor(const std::string& log, std::string name) {
  if (!folder_) return nullptr;
  if (name.empty()) name = NameInIndex(log);
  auto entry = std::make_shared<IndexFile>(folder_->EntryPath(name), name, DecoderStamp());
  const std::scoped_lock lock(mutex_);
  if (!entries_.contains(entry->path()))
    SweepBeforeAdding(entries_, [](const auto& known) { return known.second.expired(); });
  entries_[entry->path()] = entry;
  return entry;
}

bool Index::HasEntryFor(const std::string& log) const {
  return folder_ && access(folder_->EntryPath(NameInIndex(log)).c_str(), F_OK) == 0;
}

void Index::Load(IndexFile& entry, const std::function<bool(const StoredRecord&)>& take) {
  if (!listing_.MayHave(entry.path())) return;
  bool has_record = false;
  entry.Load([&](const StoredRecord& record) {
    has_record = true;
    return take(record);
  });
  if (!has_record) listing_.NoteMiss(*folder_);
}

void Index::Add(std::shared_ptr<IndexFile> entry, std::shared_ptr<const Segment> segment, std::string notes) {
  if (entry && !entry->is_closed()) {
    MemoryCharge charge(MemoryShare::kScalars, notes.size());
    const uint64_t size = notes.size() + (segment ? segment->size() : 0);
    const std::scoped_lock lock(mutex_);
    queue_.push_back(
        {std::move(entry), std::move(segment), std::move(notes), size, std::move(charge), Clock::now()});
    queued_bytes_ += size;
    StartWriter();
    if (queue_.back().notes.size() > kWideNotes) changed_.notify_all();
  } else if (segment) {
    keeper_.Add(segment);
  }
  Relieve();
}

void Index::OnRebuilt(const std::shared_ptr<const Segment>& segment) {
  keeper_.Add(segment);
  Relieve();
  const std::scoped_lock lock(mutex_);
  ++counters_.segments_rebuilt;
}

void Index::OnRestored(uint64_t log_bytes) {
  const std::scoped_lock lock(mutex_);
  ++counters_.files_restored;
  counters_.log_bytes_restored += log_bytes;
}

std::function<void()> Index::ExchangeLastWords(const void* owner, std::function<void()> words) {
  const std::scoped_lock lock(mutex_);
  const auto earlier = last_words_.extract(owner);
  if (words) last_words_.emplace(owner, std::move(words));
  return earlier ? std::move(earlier.mapped()) : nullptr;
}

bool Index::Flush(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  ++flushers_;
  changed_.notify_all();
  changed_.wait_for(lock, timeout, [this] { return !has_writer_; });
  --flushers_;
  return !has_writer_ && queue_.empty();
}

bool Index::Finish(std::chrono::milliseconds timeout) {
  {
    const std::scoped_lock lock(mutex_);
    is_finishing_ = !last_words_.empty();
    if (is_finishing_) StartWriter();
  }
  return Flush(timeout);
}

std::vector<Finding> Index::Findings() const {
  const std::scoped_lock lock(mutex_);
  return failure_ ? std::vector{*failure_} : std::vector<Finding>();
}

IndexCounters Index::Count() const {
  const std::scoped_lock lock(mutex_);
  IndexCounters counters = counters_;
  counters.bytes_spilled = keeper_.bytes_spilled();
  return counters;
}

// Needs mutex_. The thread ends with its work, and is never joined: a dead mount can stop it for ever.
void Index::StartWriter() {
  if (!has_writer_) has_writer_ = StartBackgroundThread([self = shared_from_this()] { self->RunWriter(); });
}

void Index::RunWriter() {
  std::unique_lock lock(mutex_);
  while (is_finishing_ || !queue_.empty()) {
    if (!queue_.empty() && flushers_ == 0 && queue_.back().notes.size() <= kWideNotes) {
      const auto longest = queued_bytes_ < queue_.size() * kSmallRecord ? kLongestWaitOfSmall : kLongestWait;
      const auto due = std::min(queue_.back().queued + kLoadingPause, queue_.front().queued + longest);
      if (Clock::now() < due) {
        changed_.wait_until(lock, due);
        continue;
      }
    }
    decltype(last_words_) last_words;
    if (std::exchange(is_finishing_, false)) last_words.swap(last_words_);
    lock.unlock();
    try {
      for (const auto& [owner, words] : last_words) words();
      WriteNext();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next start reads that part again.
    }
    last_words.clear();
    lock.lock();
  }
  has_writer_ = false;
  changed_.notify_all();
}

bool Index::WriteNext() {
  const std::scoped_lock writing(write_mutex_);
  std::unique_lock lock(mutex_);
  if (queue_.empty()) return false;
  const Record record = std::move(queue_.front());
  queue_.pop_front();
  queued_bytes_ -= record.size;
  lock.unlock();
  Write(record);
  if (!record.segment) return true;
  if (record.notes.size() > kWideNotes && !KeepsPointsInMemory()) record.segment->Drop();
  keeper_.Add(record.segment);
  return true;
}

// Needs write_mutex_.
void Index::Write(const Record& record) {
  IndexFile& entry = *record.entry;
  if (entry.is_closed()) return;
  const Segment::Bytes bytes = record.segment ? record.segment->bytes() : nullptr;
  const std::string_view packed = bytes ? bytes->view() : std::string_view();
  if (!ClaimRoom(entry.GrowthFor(packed.size(), record.notes.size()))) {
    entry.Close();
    return;
  }
  const IoResult<std::optional<uint64_t>> offset = entry.Append(packed, record.notes);
  if (!offset) Report(folder_->path(), offset.error().message(), kChooseFolder);
  if (!offset && offset.error().value() == EDQUOT) {
    // The user's jobs need the quota more than we do.
    room_.emplace(*folder_, BytesHeldIn(*folder_) / 2);
    ClaimRoom(1);
  }
  if (!offset || !*offset) {
    std::ignore = folder_->Create();  // In case it was deleted, for the entries to come.
    return;
  }
  if (record.segment) record.segment->SetHome({record.entry, **offset});
  const std::scoped_lock lock(mutex_);
  counters_.bytes_written += packed.size() + record.notes.size();
}

// Needs write_mutex_.
bool Index::ClaimRoom(uint64_t bytes) {
  const IndexRoom::Answer answer = room_->Claim(bytes, [this](const std::string& path) {
    const std::scoped_lock lock(mutex_);
    const auto entry = entries_.find(path);
    return entry != entries_.end() && !entry->second.expired();
  });
  if (answer == IndexRoom::Answer::kDiskFull)
    Report(folder_->path(), "its disk is nearly full", kChooseFolder);
  if (answer == IndexRoom::Answer::kOverLimit) {
    Report(folder_->path(), "these logs alone fill its size limit",
           fmt::format("Raise the limit with --index-limit or {}.", kIndexLimitVariable));
  }
  return answer == IndexRoom::Answer::kGranted;
}

void Index::Relieve() {
  while (IsOverdrawn(MemoryShare::kScalars) && (keeper_.DropOldest() || WriteNext())) {
  }
}

// The first failure stands.
void Index::Report(const std::string& path, std::string_view cause, std::string_view fix) {
  const std::scoped_lock lock(mutex_);
  if (failure_) return;
  failure_ = {
      problems::kIndexUnusable, path,
      fmt::format("The index cannot be written: {}. Every point is shown, but the next start will read "
                  "the logs again.",
                  cause),
      std::string(fix)};
}

void EnableIndex(uint64_t limit) { SetProcessLimit(limit, false); }

Result<void> EnableIndex(std::string_view limit, std::string_view source) {
  const std::optional<uint64_t> bytes = ParseMemorySize(limit);
  if (!bytes) {
    return Failure(fmt::format("{}: give a size such as 500M or 20G, or 0 for no index, not \"{}\"", source,
                               EscapeForTerminal(limit)));
  }
  SetProcessLimit(*bytes, true);
  return {};
}

uint64_t IndexLimit() {
  const std::scoped_lock lock(Process().mutex);
  return LimitIn(IndexFolder::OfThisUser());
}

void KeepPointsInMemory() { keeps_points_in_memory = true; }

bool KeepsPointsInMemory() { return keeps_points_in_memory; }

void EnableOutlineFiles() {
  SpillOutlinesTo([] { return SpillFolders(IndexFolder::OfThisUser()); });
}

std::shared_ptr<Index> ProcessIndex() {
  ProcessState& process = Process();
  const std::scoped_lock lock(process.mutex);
  if (!process.index && process.limit) {
    const Result<IndexFolder> folder = IndexFolder::OfThisUser();
    process.index = std::make_shared<Index>(folder, LimitIn(folder));
  }
  return process.index;
}

bool IsIndexed(const std::string& log) {
  const std::shared_ptr<Index> index = ProcessIndex();
  return index && index->HasEntryFor(log);
}

std::vector<Finding> IndexFindings() {
  const std::shared_ptr<Index> index = ProcessIndex();
  return index ? index->Findings() : std::vector<Finding>();
}

IndexCounters CountIndex() {
  const std::shared_ptr<Index> index = OpenedIndex();
  return index ? index->Count() : IndexCounters();
}

void FinishIndex() {
  if (const std::shared_ptr<Index> index = OpenedIndex()) index->Finish(kLongestFinish);
}

}  // namespace tensorglass
