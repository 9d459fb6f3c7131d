#include "ingest/range_scanner.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <span>
#include <utility>

#include "base/memory_budget.h"
#include "base/per_process.h"
#include "ingest/event_scanner.h"
#include "ingest/tag_census.h"

namespace tensorglass {
namespace {

// Enough that no thread idles for long while the last part is read.
constexpr uint64_t kPartsPerThread = 6;
// Roughly what a scanner keeps of each tag that it has met.
constexpr uint64_t kScannerBytesPerTag = 512;
// The largest part gives so many tags some 50 points each. With more it grows in proportion, or the number of
// blocks would go with the square of the tags. A segment's offsets have 32 bits, which sets an end to that.
constexpr uint64_t kTagsInLargestPart = 20'000;
constexpr uint64_t kMostTagsProvidedFor = 16 * kTagsInLargestPart;

std::vector<ByteRange> SplitEvenly(ByteRange range, uint64_t largest_part) {
  const uint64_t length = range.end - range.begin;
  const uint64_t count = std::max<uint64_t>(1, (length + largest_part - 1) / largest_part);
  const uint64_t part_size = length / count;
  std::vector<ByteRange> parts;
  parts.reserve(count);
  for (uint64_t i = 0; i < count; ++i) {
    parts.push_back({range.begin + i * part_size, range.begin + (i + 1) * part_size});
  }
  parts.back().end = range.end;
  return parts;
}

// Whether a sample may have ended before its first step did.
bool HardlyRepeatsTags(const FileAddition& sample) {
  const auto repeats = [](const TagContents& tag) {
    return tag.blocks.empty() || tag.blocks.front().size() > 1;
  };
  return 8 * static_cast<size_t>(std::ranges::count_if(sample.tags, repeats)) < sample.tags.size();
}

// Waits until the scanning share has room for one more part. There is always room for one.
class ScanningRoom {
 public:
  explicit ScanningRoom(ByteRange part) {
    // A point takes 25 bytes staged and 7 packed, twice over, which is about what its record takes.
    const uint64_t wanted = part.end - part.begin;
    std::unique_lock lock(shared().mutex);
    shared().freed.wait(lock, [&] {
      return shared().taken == 0 || shared().taken + wanted <= SizeOf(MemoryShare::kScanning);
    });
    shared().taken += wanted;
    charge_.Resize(wanted);
  }
  ScanningRoom(const ScanningRoom&) = delete;
  ScanningRoom& operator=(const ScanningRoom&) = delete;
  ~ScanningRoom() {
    const std::scoped_lock lock(shared().mutex);
    shared().taken -= charge_.bytes();
    shared().freed.notify_all();
  }

 private:
  struct Shared {
    std::mutex mutex;
    std::condition_variable freed;
    uint64_t taken = 0;
  };

  static Shared& shared() { return OfThisProcess<Shared>(); }

  MemoryCharge charge_{MemoryShare::kScanning};
};

}  // namespace

// Puts the parts of one scan in order, and hands them on.
class RangeScanner::Sequence {
 public:
  using ScanAligned = std::function<Stretch(ByteRange)>;

  Sequence(std::span<const ByteRange> parts, ScanAligned scan_aligned, const Receiver& receiver)
      : parts_(parts),
        scan_aligned_(std::move(scan_aligned)),
        receiver_(receiver),
        guesses_(parts.size()),
        expected_(parts.front().begin) {}

  // Whether the file ended early, so that the later parts are of no use.
  bool has_ended() const { return has_ended_; }

  void Deliver(size_t part, std::optional<Stretch> stretch) {
    const std::scoped_lock lock(mutex_);
    guesses_[part] = {true, std::move(stretch)};
    for (; !has_ended_ && next_ < parts_.size() && guesses_[next_].has_come; ++next_) {
      guesses_[next_].has_come = false;  // So that nothing more is handed on if the receiver throws.
      has_ended_ = !Confirm(parts_[next_], std::exchange(guesses_[next_].stretch, std::nullopt));
    }
  }

 private:
  struct Guess {
    bool has_come = false;
    std::optional<Stretch> stretch;
  };

  // A part began at the first sound header in its range, which may belong to a record inside a payload.
  // So it counts only if the part before it ends exactly there, and is otherwise scanned again.
  // Returns whether the file goes on after it.
  bool Confirm(ByteRange part, std::optional<Stretch> guess) {
    if (expected_ >= part.end) return true;
    if (!guess || guess->begin != expected_) guess = scan_aligned_({expected_, part.end});
    const bool goes_on = guess->outcome.tail == Tail::kNone && guess->outcome.end >= part.end;
    expected_ = guess->outcome.end;
    receiver_.accept(std::move(*guess));
    return goes_on;
  }

  const std::span<const ByteRange> parts_;
  const ScanAligned scan_aligned_;
  const Receiver& receiver_;
  std::mutex mutex_;
  std::vector<Guess> guesses_;
  size_t next_ = 0;
  uint64_t expected_;
  std::atomic<bool> has_ended_ = false;
};

RangeScanner::RangeScanner(TagTable& tags, ThreadPool& pool, Limits limits, std::stop_token stop)
    : tags_(tags), pool_(pool), limits_(limits), stop_(std::move(stop)) {}

RangeScanner::~RangeScanner() = default;

std::vector<Stretch> RangeScanner::Scan(const ByteSource& source, ByteRange range,
                                        const OnProgress& on_progress) {
  std::vector<Stretch> stretches;
  const Receiver receiver{.accept = [&](Stretch stretch) { stretches.push_back(std::move(stretch)); }};
  if (!Scan(source, range, on_progress, receiver)) stretches.clear();
  return stretches;
}

bool RangeScanner::Scan(const ByteSource& source, ByteRange range, const OnProgress& on_progress,
                        const Receiver& receiver) {
  source.WillRead(range.begin, range.end - range.begin);
  const std::vector<ByteRange> parts = SplitEvenly(range, ChoosePartSize(source, range));
  const auto scan = [&](ByteRange part, bool is_aligned) {
    const ScanningRoom room(part);
    std::optional<Stretch> stretch = ScanPart(source, range.end, part, is_aligned);
    if (stretch && receiver.prepare) receiver.prepare(*stretch);
    return stretch;
  };
  Sequence sequence(parts, [&](ByteRange part) { return *scan(part, true); }, receiver);
  pool_.ParallelFor(parts.size(), [&](size_t i) {
    if (stop_.stop_requested()) return;
    if (!sequence.has_ended()) sequence.Deliver(i, scan(parts[i], i == 0));
    if (on_progress) on_progress(parts[i].end - parts[i].begin);
  });
  return !stop_.stop_requested();
}

void RangeScanner::ReleaseMemory() {
  std::vector<std::unique_ptr<EventScanner>> released;
  const std::scoped_lock lock(mutex_);
  released.swap(idle_scanners_);
}

uint64_t RangeScanner::ChoosePartSize(const ByteSource& source, ByteRange range) {
  const uint64_t length = range.end - range.begin;
  if (length <= limits_.smallest_part) return limits_.smallest_part;
  const uint64_t room = SizeOf(MemoryShare::kScanning);
  const ByteRange sample_range = {range.begin, range.begin + std::min<uint64_t>(length, limits_.read_size)};
  const FileAddition sample = [&] {
    const ScanningRoom sample_room(sample_range);
    return ScanPart(source, sample_range.end, sample_range, true)->contents;
  }();
  uint64_t tags = sample.tags.size();
  // Only a file of many parts needs all its tags counted.
  if (length / 8 > limits_.largest_part && HardlyRepeatsTags(sample)) {
    const ByteRange counted = {range.begin, range.begin + std::min(limits_.largest_part, room / 16)};
    tags = std::max(tags, CountTagsOfStep(source, counted, kMostTagsProvidedFor));
  }
  const uint64_t for_all_threads = std::min(length / kPartsPerThread, room) / pool_.size();
  // Even if there is room for only one such part, since short blocks are slow and swell the index. Its staged
  // points take about half its size.
  const uint64_t for_full_blocks = std::min(tags * limits_.part_bytes_per_tag, 2 * room);
  const uint64_t largest =
      limits_.largest_part * std::clamp(tags, kTagsInLargestPart, kMostTagsProvidedFor) / kTagsInLargestPart;
  return std::clamp(std::max(for_all_threads, for_full_blocks), limits_.smallest_part, largest);
}

std::optional<Stretch> RangeScanner::ScanPart(const ByteSource& source, uint64_t size, ByteRange part,
                                              bool is_aligned) {
  std::unique_lock lock(mutex_);
  if (idle_scanners_.empty()) idle_scanners_.push_back(std::make_unique<EventScanner>(tags_));
  std::unique_ptr<EventScanner> scanner = std::move(idle_scanners_.back());
  idle_scanners_.pop_back();
  lock.unlock();

  RecordReader reader(source, size, scanner->read_buffer(), limits_.read_size);
  const std::optional<uint64_t> begin = is_aligned ? part.begin : reader.FindHeader(part);
  std::optional<Stretch> stretch;
  if (begin) stretch = scanner->Scan(reader, {*begin, part.end});

  // Where each run has tags of its own, a scanner would gather those of all runs.
  const size_t unused_tags = stretch ? scanner->known_tags() - stretch->contents.tags.size() : 0;
  if (unused_tags * kScannerBytesPerTag > SizeOf(MemoryShare::kScanning)) return stretch;
  lock.lock();
  idle_scanners_.push_back(std::move(scanner));
  return stretch;
}

}  // namespace tensorglass
