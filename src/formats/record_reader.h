#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <system_error>
#include <vector>

#include "formats/record.h"
#include "storage/byte_source.h"

namespace tensorglass {

struct ByteRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  bool operator==(const ByteRange&) const = default;
};

// Joins ranges that touch.
void AddDamage(std::vector<ByteRange>& damage, ByteRange range);

// The first place from `memory` on that lies in a cache line as `offset` would. On some AMD processors the
// kernel copies five times slower to a place that is 1 to 31 bytes further into its page than the source.
inline constexpr size_t kCacheLine = 64;
inline char* AlignedLike(uint64_t offset, char* memory) {
  return memory + (offset - reinterpret_cast<uintptr_t>(memory)) % kCacheLine;
}

// What follows the last record that was read.
enum class Tail {
  kNone,        // Nothing, or records that were not asked for.
  kIncomplete,  // The start of a record, or zeros that NFS shows in place of bytes on their way.
  kDamaged,     // Bytes that more writing cannot make into a record.
};

// The checksum that ends a record. While it is still in its place, the file has only been appended to.
struct Anchor {
  uint64_t offset = 0;
  uint32_t checksum = 0;
};

// Where reading stopped, and what it passed over on the way.
struct ReadOutcome {
  uint64_t end = 0;  // Where to go on from.
  Tail tail = Tail::kNone;
  std::vector<ByteRange> damage;
  std::optional<Anchor> anchor;  // Of the last record read.
  std::error_code error;
};

// Bytes of a source in memory, from where a record is expected.
struct BufferedRecords {
  const char* first;
  const char* last_start;  // None may start later. That leaves kRecordOverhead bytes before `end`.
  const char* end;
};

// Reads the records in the first `size` bytes of a source, checks both checksums, and steps over damage.
class RecordReader {
 public:
  static constexpr size_t kDefaultReadSize = size_t{256} << 10;  // Stays in a core's own cache.

  // `buffer` is scratch space, lent so that it can serve many files.
  RecordReader(const ByteSource& source, uint64_t size, std::vector<char>& buffer,
               size_t read_size = kDefaultReadSize);

  // The first offset in `range` with a sound header. It may lie inside another record's payload.
  std::optional<uint64_t> FindHeader(ByteRange range);

  bool HasIntactRecordAt(uint64_t offset);

  // Calls `visit(payload, offset)` for each intact record that starts in `range`, which must begin where one
  // is expected. The payload lasts until `visit` returns.
  template <class Visit>
  ReadOutcome Read(ByteRange range, const Visit& visit) {
    return Read(range, visit, [](BufferedRecords records) { return records.first; });
  }

  // Likewise, but before each visit `skim(records)` may take any number of records for itself, and returns
  // where they end. It must check both their checksums.
  template <class Visit, class Skim>
  ReadOutcome Read(ByteRange range, const Visit& visit, const Skim& skim) {
    ReadOutcome outcome{.end = range.begin};
    stuck_ = false;
    while (outcome.end < range.end && Prepare(outcome)) VisitBuffered(range.end, outcome, visit, skim);
    outcome.error = error_;
    return outcome;
  }

 private:
  // Stops at anything unusual, and leaves that to Prepare.
  template <class Visit, class Skim>
  void VisitBuffered(uint64_t stop, ReadOutcome& outcome, const Visit& visit, const Skim& skim) {
    const char* const first = At(outcome.end);
    const char* const end = At(buffered_.end);
    const char* const last_start = At(std::min(stop - 1, buffered_.end - kRecordOverhead));
    const char* record = first;
    while ((record = skim(BufferedRecords{record, last_start, end})) <= last_start) {
      const std::optional<size_t> length = PayloadLength(record);
      if (!length || kRecordOverhead + *length > static_cast<size_t>(end - record)) [[unlikely]]
        break;
      const std::string_view payload(record + kRecordHeaderSize, *length);
      if (!PayloadIsIntact(payload)) [[unlikely]]
        break;
      visit(payload, outcome.end + (record - first));
      record += kRecordOverhead + *length;
    }
    const uint64_t offset = outcome.end + (record - first);
    stuck_ = offset == outcome.end;
    if (stuck_) return;
    outcome.end = offset;
    outcome.anchor = {offset - kRecordFooterSize, Load<uint32_t>(record - kRecordFooterSize)};
  }

  // Moves `outcome.end` past any damage and buffers the record there. False if there is none, for now.
  bool Prepare(ReadOutcome& outcome);
  bool SkipDamage(ReadOutcome& outcome, std::optional<size_t> claimed_length);
  std::optional<uint64_t> FindRecordsThatEndTheFile(uint64_t from);
  bool IsZeroFrom(uint64_t offset);
  bool HasSearchedEnough() const;

  // False if the source ends or fails before all of these bytes.
  bool Buffer(uint64_t offset, size_t length);
  const char* At(uint64_t offset) const { return first_buffered_ + (offset - buffered_.begin); }

  const ByteSource& source_;
  uint64_t size_;
  std::vector<char>& buffer_;
  size_t read_size_;
  ByteRange buffered_;
  char* first_buffered_ = nullptr;
  uint64_t bytes_examined_ = 0;
  bool stuck_ = false;  // The hot loop refused a record that was buffered whole: its payload is damaged.
  std::error_code error_;
};

}  // namespace tensorglass
