#include "ingest/tag_census.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <vector>

#include "formats/event.h"

namespace tensorglass {

uint64_t CountTagsOfStep(const ByteSource& source, ByteRange range, uint64_t enough) {
  std::vector<char> buffer;
  RecordReader reader(source, range.end, buffer);
  Event event;
  std::vector<size_t> hashes;  // Sorted and distinct between reads.
  uint64_t values = 0;
  const auto add = [&](std::string_view record, uint64_t /*offset*/) {
    if (hashes.size() >= 2 * enough || !DecodeEvent(record, event)) return;
    for (const SummaryValue& value : event.values) hashes.push_back(std::hash<std::string_view>()(value.tag));
    values += event.values.size();
  };

  uint64_t offset = range.begin;
  for (uint64_t size = RecordReader::kDefaultReadSize; offset < range.end; size *= 2) {
    const auto known = std::ssize(hashes);
    const ReadOutcome outcome = reader.Read({offset, std::min(range.end, offset + size)}, add);
    std::sort(hashes.begin() + known, hashes.end());
    std::ranges::inplace_merge(hashes, hashes.begin() + known);
    hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());

    const bool repeats = 8 * (values - hashes.size()) >= hashes.size();
    if (repeats || hashes.size() >= enough || outcome.tail != Tail::kNone) break;
    offset = outcome.end;
  }
  return hashes.size();
}

}  // namespace tensorglass
