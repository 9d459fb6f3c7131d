#include "formats/record_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tensorglass {
namespace {

void SkipTo(ReadOutcome& outcome, uint64_t next) {
  AddDamage(outcome.damage, {outcome.end, next});
  outcome.end = next;
}

}  // namespace

void AddDamage(std::vector<ByteRange>& damage, ByteRange range) {
  if (!damage.empty() && damage.back().end == range.begin) {
    damage.back().end = range.end;
  } else {
    damage.push_back(range);
  }
}

RecordReader::RecordReader(const ByteSource& source, uint64_t size, std::vector<char>& buffer,
                           size_t read_size)
    : source_(source), size_(size), buffer_(buffer), read_size_(read_size) {}

std::optional<uint64_t> RecordReader::FindHeader(ByteRange range) {
  for (uint64_t offset = range.begin; offset < range.end && Buffer(offset, kRecordHeaderSize);) {
    const uint64_t stop = std::min(range.end, buffered_.end - kRecordHeaderSize + 1);
    for (; offset < stop; ++offset) {
      if (PayloadLength(At(offset))) return offset;
    }
  }
  return std::nullopt;
}

bool RecordReader::HasIntactRecordAt(uint64_t offset) {
  if (!Buffer(offset, kRecordHeaderSize)) return false;
  const std::optional<size_t> length = PayloadLength(At(offset));
  return length && Buffer(offset, kRecordOverhead + *length) &&
         PayloadIsIntact({At(offset) + kRecordHeaderSize, *length});
}

bool RecordReader::Prepare(ReadOutcome& outcome) {
  while (outcome.end < size_ && !HasSearchedEnough()) {
    if (!Buffer(outcome.end, kRecordHeaderSize)) break;
    const std::optional<size_t> length = PayloadLength(At(outcome.end));
    if (length && !std::exchange(stuck_, false)) {
      if (Buffer(outcome.end, kRecordOverhead + *length)) return true;
      // Usually the rest is on its way. But its writer may have been killed, and another have gone on.
      const std::optional<uint64_t> next = FindRecordsThatEndTheFile(outcome.end + kRecordHeaderSize);
      if (!next) break;
      SkipTo(outcome, *next);
    } else if (!SkipDamage(outcome, length)) {
      return false;
    }
  }
  if (outcome.end < size_) outcome.tail = HasSearchedEnough() ? Tail::kDamaged : Tail::kIncomplete;
  return false;
}

bool RecordReader::SkipDamage(ReadOutcome& outcome, std::optional<size_t> claimed_length) {
  const uint64_t begin = outcome.end;
  const uint64_t claimed_end =
      begin + (claimed_length ? kRecordOverhead + *claimed_length : kRecordHeaderSize);

  // Trusting a sound length keeps a record inside the payload from being taken for one of the file's. But a
  // writer that was killed in mid-record leaves a length that overshoots, so what follows must confirm it.
  std::optional<uint64_t> next;
  if (claimed_length) next = FindHeader({claimed_end, claimed_end + 1});
  const bool still_arriving = !next && IsZeroFrom(claimed_end - 1);
  if (!next && !still_arriving && claimed_end != size_) next = FindHeader({begin + 1, size_});
  if (!next) {
    outcome.tail = still_arriving ? Tail::kIncomplete : Tail::kDamaged;
    return false;
  }
  SkipTo(outcome, *next);
  return true;
}

// One record alone could be a payload's own, cut off by chance just where it ends.
std::optional<uint64_t> RecordReader::FindRecordsThatEndTheFile(uint64_t from) {
  while (const std::optional<uint64_t> first = FindHeader({from, size_})) {
    uint64_t end = *first;
    size_t count = 0;
    for (; HasIntactRecordAt(end); ++count) end += kRecordOverhead + PayloadLength(At(end)).value_or(0);
    if (end == size_ && count >= 2) return first;
    if (HasSearchedEnough()) break;
    from = end + 1;
  }
  return std::nullopt;
}

bool RecordReader::IsZeroFrom(uint64_t offset) {
  for (; Buffer(offset, 1); offset = buffered_.end) {
    const char* const other =
        std::find_if(At(offset), At(buffered_.end), [](char byte) { return byte != 0; });
    bytes_examined_ += other - At(offset);
    if (other != At(buffered_.end)) return false;
  }
  return true;
}

// Sound headers that each claim much of the file would otherwise take time that grows with its square.
bool RecordReader::HasSearchedEnough() const {
  constexpr uint64_t kMostPasses = 8;
  constexpr uint64_t kAllowance = uint64_t{256} << 20;
  return bytes_examined_ > kAllowance + kMostPasses * size_;
}

bool RecordReader::Buffer(uint64_t offset, size_t length) {
  if (offset + length > size_) return false;
  bytes_examined_ += length;
  if (offset >= buffered_.begin && offset + length <= buffered_.end) return true;
  if (error_) return false;

  const size_t kept = offset >= buffered_.begin && offset < buffered_.end ? buffered_.end - offset : 0;
  const size_t kept_at = kept > 0 ? At(offset) - buffer_.data() : 0;
  const size_t wanted = std::min<uint64_t>(std::max(length, read_size_), size_ - offset);
  bytes_examined_ += wanted - length;
  if (buffer_.size() < wanted + kCacheLine) buffer_.resize(wanted + kCacheLine);
  first_buffered_ = AlignedLike(offset, buffer_.data());
  std::memmove(first_buffered_, buffer_.data() + kept_at, kept);

  const IoResult<size_t> count = source_.ReadAt(offset + kept, {first_buffered_ + kept, wanted - kept});
  buffered_ = {offset, offset + kept + count.value_or(0)};
  if (!count) {
    error_ = count.error();
  } else if (kept + *count < wanted) {
    size_ = buffered_.end;  // Truncated while being read.
  }
  return offset + length <= buffered_.end;
}

}  // namespace tensorglass
