#include "ingest/range_scanner.h"

#include <algorithm>
#include <utility>

namespace tensorglass {
namespace {

// Enough that no thread idles for long while the last part is read.
constexpr uint64_t kPartsPerThread = 6;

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

}  // namespace

std::vector<Stretch> RangeScanner::Scan(const ByteSource& source, ByteRange range,
                                        const OnProgress& on_progress) {
  const std::vector<ByteRange> parts = SplitEvenly(range, ChoosePartSize(source, range));
  std::vector<std::optional<Stretch>> guesses(parts.size());
  pool_.ParallelFor(parts.size(), [&](size_t i) {
    if (stop_.stop_requested()) return;
    guesses[i] = ScanPart(source, range.end, parts[i], i == 0);
    if (on_progress) on_progress(parts[i].end - parts[i].begin);
  });
  if (stop_.stop_requested()) return {};

  // A part began at the first sound header in its range, which may belong to a record inside a payload.
  // So it counts only if the part before it ends exactly there, and is otherwise scanned again.
  std::vector<Stretch> stretches;
  uint64_t expected = range.begin;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (expected >= parts[i].end) continue;
    if (!guesses[i] || guesses[i]->begin != expected) {
      guesses[i] = ScanPart(source, range.end, {expected, parts[i].end}, true);
    }
    const ReadOutcome& outcome = stretches.emplace_back(std::move(*guesses[i])).outcome;
    if (outcome.tail != Tail::kNone || outcome.end < parts[i].end) break;
    expected = outcome.end;
  }
  return stretches;
}

void RangeScanner::ReleaseMemory() {
  std::vector<std::unique_ptr<EventScanner>> released;
  const std::scoped_lock lock(mutex_);
  released.swap(idle_scanners_);
}

uint64_t RangeScanner::ChoosePartSize(const ByteSource& source, ByteRange range) {
  const uint64_t length = range.end - range.begin;
  if (length <= limits_.smallest_part) return limits_.smallest_part;
  const ByteRange sample_range = {range.begin, range.begin + std::min<uint64_t>(length, limits_.read_size)};
  const size_t tags = ScanPart(source, sample_range.end, sample_range, true)->contents.tags.size();
  const uint64_t wanted =
      std::max(length / (kPartsPerThread * pool_.size()), tags * limits_.part_bytes_per_tag);
  return std::clamp(wanted, limits_.smallest_part, limits_.largest_part);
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

  lock.lock();
  idle_scanners_.push_back(std::move(scanner));
  return stretch;
}

}  // namespace tensorglass
