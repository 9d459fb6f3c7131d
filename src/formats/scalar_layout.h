// The short path for scalar events. A writer encodes a tag's events alike: wall time, step, and then the same
// bytes each time but for the value. Once the general decoder has read one, the rest need only be compared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "formats/event.h"

namespace tensorglass {

struct EventHead {
  double wall_time;
  int64_t step;
  std::string_view body;  // The rest of the record.
};

// Empty unless the record starts with its wall time and then its step, which is absent when 0.
inline std::optional<EventHead> SplitEventHead(std::string_view record) {
  constexpr char kWallTimeKey = 0x09;
  constexpr char kStepKey = 0x10;
  constexpr size_t kLongestHead = 1 + 8 + 1 + 10;
  if (record.size() < kLongestHead || record[0] != kWallTimeKey) [[unlikely]]
    return std::nullopt;

  size_t at = 9;
  uint64_t step = 0;
  if (record[at] == kStepKey) [[likely]] {
    ++at;
    for (int shift = 0;; shift += 7) {
      if (shift > 63) return std::nullopt;
      const auto byte = static_cast<unsigned char>(record[at++]);
      step |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
  }
  return EventHead{
      Load<double>(record.data() + 1), static_cast<int64_t>(step), {record.data() + at, record.size() - at}};
}

class ScalarLayout {
 public:
  explicit ScalarLayout(std::pmr::memory_resource* memory) : words_(memory) {}

  // Remembers the layout of `record`, whose decoded form is `event` and whose one value lies in
  // `float_bytes`. Leaves the old layout if the record is not of the usual shape.
  void Learn(std::string_view record, const Event& event, std::string_view float_bytes);
  void Forget() { body_size_ = kNoLayout; }

  bool Matches(const EventHead& head) const {
    if (head.body.size() != body_size_) [[unlikely]]
      return false;
    // The words end where the body ends. The first may reach back into the head, which its mask hides.
    const char* bytes = head.body.data() + body_size_ - 8 * words_.size();
    uint64_t difference = 0;
    for (const Word& word : words_) {
      difference |= (Load<uint64_t>(bytes) ^ word.pattern) & word.mask;
      bytes += 8;
    }
    return difference == 0;
  }

  // The head must match.
  double ValueOf(const EventHead& head) const {
    const char* bytes = head.body.data() + value_offset_;
    if (is_double_) [[unlikely]] {
      return Load<double>(bytes);
    }
    return Load<float>(bytes);
  }

 private:
  static constexpr uint32_t kNoLayout = UINT32_MAX;  // Longer than any record.

  struct Word {
    uint64_t pattern;
    uint64_t mask;
  };

  std::pmr::vector<Word> words_;
  uint32_t body_size_ = kNoLayout;
  uint16_t value_offset_ = 0;
  bool is_double_ = false;
};

}  // namespace tensorglass
