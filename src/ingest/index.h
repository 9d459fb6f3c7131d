// The persistent index, which lets a second start skip what was read before and holds the blocks that do not
// fit in memory. docs/index-cache.md describes it.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/finding.h"
#include "base/result.h"
#include "store/entry_listing.h"
#include "store/index_file.h"
#include "store/index_folder.h"
#include "store/segment_keeper.h"

namespace tensorglass {

inline constexpr const char* kIndexLimitVariable = "TENSORGLASS_INDEX_LIMIT";
inline constexpr uint64_t kDefaultIndexLimit = uint64_t{10} << 30;

// Changes with the source of the code that turns a log into the index's records.
uint64_t DecoderStamp();

struct IndexCounters {
  uint64_t bytes_written = 0;
  uint64_t files_restored = 0;
  uint64_t log_bytes_restored = 0;  // That did not have to be read.
  uint64_t segments_rebuilt = 0;    // From the logs, since their copies were damaged or gone.
  uint64_t bytes_spilled = 0;       // To nameless files, for want of a place in the index.
};

// Writes records in the background, and keeps the scalars within their share of memory. Thread-safe.
class Index : public std::enable_shared_from_this<Index> {
 public:
  // With a limit of zero it stores nothing, and only spills.
  Index(const Result<IndexFolder>& folder, uint64_t limit, uint64_t largest_small_log = uint64_t{1} << 20);

  // A local log up to this size is read again if it has grown, which is surer than samples and hardly slower.
  uint64_t largest_small_log() const { return largest_small_log_; }

  // A fresh handle on the entry of a log, whose `name` is looked up if it is empty. Null if there is no
  // folder to use.
  std::shared_ptr<IndexFile> EntryFor(const std::string& log, std::string name);
  bool HasEntryFor(const std::string& log) const;
  // As IndexFile::Load, but quicker when thousands of logs are new.
  void Load(IndexFile& entry, const std::function<bool(const StoredRecord&)>& take);

  // Queues a record. Either pointer may be null. While memory is short, the caller does the writing itself.
  void Add(std::shared_ptr<IndexFile> entry, std::shared_ptr<const Segment> segment, std::string notes);
  void OnRebuilt(const std::shared_ptr<const Segment>& segment);
  void OnRestored(uint64_t log_bytes);

  // What `owner` would add if the process ended now. Returns what it replaces, which then never runs.
  std::function<void()> ExchangeLastWords(const void* owner, std::function<void()> words);

  // Returns whether the queue was written within `timeout`.
  bool Flush(std::chrono::milliseconds timeout);
  // Likewise, after all last words.
  bool Finish(std::chrono::milliseconds timeout);

  std::vector<Finding> Findings() const;
  IndexCounters Count() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Record {
    std::shared_ptr<IndexFile> entry;
    std::shared_ptr<const Segment> segment;
    std::string notes;
    uint64_t size;  // Of both.
    MemoryCharge charge;
    Clock::time_point queued;
  };

  void StartWriter();
  void RunWriter();
  // False if the queue is empty.
  bool WriteNext();
  void Write(const Record& record);
  bool ClaimRoom(uint64_t bytes);
  void Relieve();
  void Report(const std::string& path, std::string_view cause, std::string_view fix);

  const uint64_t largest_small_log_;
  std::optional<IndexFolder> folder_;
  EntryListing listing_;
  SegmentKeeper keeper_;

  std::mutex write_mutex_;  // Keeps the records in order. Taken before mutex_.
  std::optional<IndexRoom> room_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Record> queue_;
  uint64_t queued_bytes_ = 0;
  std::unordered_map<const void*, std::function<void()>> last_words_;
  std::unordered_map<std::string, std::weak_ptr<IndexFile>> entries_;  // By path.
  std::optional<Finding> failure_;
  IndexCounters counters_;
  size_t flushers_ = 0;
  bool is_finishing_ = false;
  bool has_writer_ = false;
};

// Gives the process an index under XDG_CACHE_HOME, which is opened when first needed.
void EnableIndex(uint64_t limit);
// Takes a size as it was typed. `source` names the flag or variable in a failure.
Result<void> EnableIndex(std::string_view limit, std::string_view source);
uint64_t IndexLimit();

// From now on, points are in memory while there is room, even those that are in the index. For a process that
// does not follow its logs, whose points must outlast both the log and its entry.
void KeepPointsInMemory();
bool KeepsPointsInMemory();

// Lets outlines that pass their part of memory go to nameless files, in the folders that points spill to.
// Only for the program, since a Python process may fork.
void EnableOutlineFiles();

// Null until it is enabled.
std::shared_ptr<Index> ProcessIndex();

// Whether the process's index has an entry for the log. It may turn out to be stale.
bool IsIndexed(const std::string& log);

std::vector<Finding> IndexFindings();

// These do not open the index.
IndexCounters CountIndex();
// Writes what is left, for a few seconds at most. For the end of the process.
void FinishIndex();

}  // namespace tensorglass
