// All of a scalar's record but its body. Records of one length, with steps of one size, share a frame.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "base/crc32c.h"
#include "formats/masked_bytes.h"
#include "formats/record.h"

namespace tensorglass {

class ScalarFrame {
 public:
  // Longer than any buffer, so that no record fits it.
  static const ScalarFrame kNone;

  // From an intact payload that matches a ScalarLayout, behind its header. Its step has `step_size` bytes.
  ScalarFrame(std::string_view payload, size_t step_size);

  size_t record_size() const { return record_size_; }

  // The rest need record_size() bytes at `record`. This checks the length's checksum, by equality with a
  // sound one. It lets through only times from 2 to 2^513, which are finite.
  template <class Place>
  [[gnu::always_inline]] void CompareHead(Place record, Differences& differences) const {
    differences.Add(head_, record);
  }

  // Meaningless unless the head matches.
  [[gnu::always_inline]] bool PayloadIsIntact(const char* footer) const {
    return WrongBits(RawChecksum(footer), footer) == 0;
  }

  [[gnu::always_inline]] bool PayloadsAreIntact(Strided footers) const {
    uint32_t wrong = 0;
    for (size_t group = 0; group < footers.count; group += Strided::kGroup) {
      std::array<uint64_t, Strided::kGroup> states{};
      ptrdiff_t at = first_word_ - kLastThreeWords;
      do {
        for (size_t i = 0; i < states.size(); ++i)
          states[i] = crc_detail::AddWord(states[i], Load<uint64_t>(footers[group + i] + at));
      } while ((at += 8) != 0);
      for (size_t i = 0; i < states.size(); ++i)
        wrong |= WrongBits(static_cast<uint32_t>(states[i]), footers[group + i]);
    }
    return wrong == 0;
  }

  static double WallTime(const char* record) { return Load<double>(record + kTimeAt); }
  // Seven bits in each byte, as in its varint.
  uint32_t SpreadStep(const char* record) const { return Load<uint32_t>(record + kStepAt) & step_mask_; }

 private:
  static constexpr size_t kTimeAt = kRecordHeaderSize + 1;
  static constexpr size_t kStepAt = kTimeAt + sizeof(double) + 1;
  static constexpr ptrdiff_t kLastThreeWords = 24;

  constexpr ScalarFrame() = default;

  [[gnu::always_inline]] uint32_t WrongBits(uint32_t raw_checksum, const char* footer) const {
    return MaskChecksum(raw_checksum ^ checksum_correction_) ^ Load<uint32_t>(footer);
  }

  // Of whole words up to the footer, so of the header's last bytes too. Those are the same in each record,
  // and a CRC is linear, so this differs from the payload's by a constant.
  [[gnu::always_inline]] uint32_t RawChecksum(const char* footer) const {
    using crc_detail::AddWord;
    const char* const last_three = footer - kLastThreeWords;
    uint64_t state = 0;
    for (ptrdiff_t at = first_word_; at != 0; at += 8)
      state = AddWord(state, Load<uint64_t>(last_three + at));
    state = AddWord(state, Load<uint64_t>(last_three));
    state = AddWord(state, Load<uint64_t>(last_three + 8));
    return static_cast<uint32_t>(AddWord(state, Load<uint64_t>(last_three + 16)));
  }

  MaskedBytes head_;
  size_t record_size_ = SIZE_MAX;
  ptrdiff_t first_word_ = 0;  // From the last three.
  uint32_t checksum_correction_ = 0;
  uint32_t step_mask_ = 0;
};

// Makes each frame once. For one thread at a time.
class ScalarFrames {
 public:
  // `payload` is as ScalarFrame takes it, and its body begins at `head_size`. Gives kNone for a step of more
  // than four bytes, and on a processor without a CRC instruction.
  const ScalarFrame& Of(std::string_view payload, size_t head_size);

 private:
  std::map<std::pair<size_t, size_t>, ScalarFrame> frames_;  // By the payload's size and the step's.
};

}  // namespace tensorglass
