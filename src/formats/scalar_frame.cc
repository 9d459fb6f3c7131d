#include "formats/scalar_frame.h"

#include <algorithm>

namespace tensorglass {

constinit const ScalarFrame ScalarFrame::kNone;

ScalarFrame::ScalarFrame(std::string_view payload, size_t step_size)
    : record_size_(payload.size() + kRecordOverhead),
      first_word_(kLastThreeWords - static_cast<ptrdiff_t>((payload.size() + 7) / 8 * 8)),
      step_mask_(static_cast<uint32_t>(uint64_t{0x7F7F7F7F} >> (32 - 8 * step_size))) {
  std::copy_n(payload.data() - kRecordHeaderSize, MaskedBytes::kSize, head_.pattern.begin());
  std::fill_n(head_.mask.begin(), kTimeAt, '\xFF');
  constexpr size_t kExponentAt = kTimeAt + sizeof(double) - 1;
  head_.pattern[kExponentAt] = 0x40;
  head_.mask[kExponentAt] = 0x60;
  if (step_size > 0) head_.mask[kStepAt - 1] = '\xFF';
  std::fill_n(head_.mask.begin() + kStepAt, step_size, '\x80');

  checksum_correction_ = RawChecksum(payload.data() + payload.size()) ^ Crc32c(payload);
}

const ScalarFrame& ScalarFrames::Of(std::string_view payload, size_t head_size) {
  constexpr size_t kKeysAndTime = 10;
  const size_t step_size = head_size - std::min(head_size, kKeysAndTime);
  if (step_size > sizeof(uint32_t) || !crc_detail::kHasInstruction) return ScalarFrame::kNone;
  return frames_.try_emplace({payload.size(), step_size}, payload, step_size).first->second;
}

}  // namespace tensorglass
