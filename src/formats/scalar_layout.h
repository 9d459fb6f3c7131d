// The short path for scalar events. A writer encodes a tag's events alike: wall time, step, and then the same
// bytes each time but for the value. Once the general decoder has read one, the rest need only be compared.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <string_view>

#include "base/bytes.h"
#include "formats/event.h"
#include "formats/masked_bytes.h"

namespace tensorglass {

struct EventHead {
  double wall_time;
  int64_t step;
  std::string_view body;  // The rest of the record.
};

inline std::optional<EventHead> SplitHeadWithLongStep(std::string_view record) {
  uint64_t step = 0;
  for (size_t at = 10, shift = 0; at < record.size() && shift < 64; shift += 7) {
    const auto byte = static_cast<unsigned char>(record[at++]);
    step |= uint64_t{byte & 0x7FU} << shift;
    if (byte >= 0x80) continue;
    return EventHead{Load<double>(record.data() + 1),
                     static_cast<int64_t>(step),
                     {record.data() + at, record.size() - at}};
  }
  return std::nullopt;
}

// Empty unless the record starts with its wall time and then its step, which is absent when 0.
inline std::optional<EventHead> SplitEventHead(std::string_view record) {
  constexpr char kWallTimeKey = 0x09;
  constexpr char kStepKey = 0x10;
  constexpr size_t kStepAt = 10;
  if (record.size() < kStepAt + 4 || record[0] != kWallTimeKey) [[unlikely]] {
    return std::nullopt;
  }
  size_t end = kStepAt - 1;
  uint32_t step = 0;
  if (record[end] == kStepKey) [[likely]] {
    // A step below 2^28 is a varint of at most four bytes, which can be gathered without a loop.
    const auto word = Load<uint32_t>(record.data() + kStepAt);
    const uint32_t last_byte_flags = ~word & 0x80808080U;
    if (last_byte_flags == 0) [[unlikely]] {
      return SplitHeadWithLongStep(record);
    }
    const uint32_t bytes = word & (last_byte_flags ^ (last_byte_flags - 1));
    const uint32_t pairs = (bytes & 0x007F007FU) | (bytes >> 1 & 0x3F803F80U);
    step = (pairs & 0x3FFFU) | pairs >> 16 << 14;
    end = kStepAt + 1 + static_cast<unsigned>(std::countr_zero(last_byte_flags)) / 8;
  }
  return EventHead{Load<double>(record.data() + 1), step, {record.data() + end, record.size() - end}};
}

class ScalarLayout {
 public:
  // Remembers the layout of `record`, whose decoded form is `event` and whose one value lies in
  // `float_bytes`. Leaves the old layout if the record is not of the usual shape. `memory` must outlast this,
  // and free what it gave by itself.
  void Learn(std::string_view record, const Event& event, std::string_view float_bytes,
             std::pmr::memory_resource& memory);
  void Forget() { body_size_ = kNoLayout; }

  // The record must lie in memory behind its framing header, since some bytes before it may be read.
  bool Matches(const EventHead& head) const {
    if (head.body.size() != body_size_) return false;
    Differences differences;
    CompareBody(head.body.data() + head.body.size(), differences);
    return !differences.any();
  }

  // The head must match.
  double ValueOf(const EventHead& head) const {
    const char* const end = head.body.data() + head.body.size();
    return is_double_ ? Load<double>(end + value_from_end_) : FloatBefore(end);
  }

  bool is_double() const { return is_double_; }

  // These take the end of a body that is known to be of the layout's size, or the ends of several.
  template <class Place>
  [[gnu::always_inline]] void CompareBody(Place end, Differences& differences) const {
    differences.Add(last_, end - MaskedBytes::kSize);
    for (size_t i = 0; i < front_count_; ++i)
      differences.Add(front_[i], end - body_size_ + MaskedBytes::kSize * i);
  }
  float FloatBefore(const char* end) const { return Load<float>(end + value_from_end_); }

 private:
  static constexpr uint32_t kNoLayout = UINT32_MAX;  // Longer than any record.

  MaskedBytes last_;  // Of a short body it reaches back before it, which its mask hides.
  MaskedBytes* front_ = nullptr;
  uint32_t body_size_ = kNoLayout;
  int16_t value_from_end_ = 0;
  uint8_t front_count_ = 0;
  uint8_t front_capacity_ : 7 = 0;
  bool is_double_ : 1 = false;
};

}  // namespace tensorglass
