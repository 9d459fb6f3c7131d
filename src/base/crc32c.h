#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"

namespace tensorglass {
namespace crc_detail {

// Whether this processor has a CRC-32C instruction. Asked once, at start-up.
extern const bool kHasInstruction;

// From this length on, the library's interleaved loop beats one chain of instructions.
inline constexpr size_t kLongInput = 256;

// Assembly, not intrinsics: those cannot be inlined into code that must also run without the instruction.
inline uint64_t AddWord(uint64_t state, [[maybe_unused]] uint64_t word) {
#if defined(__x86_64__)
  asm volatile("crc32q %1, %0" : "+r"(state) : "rm"(word));
#elif defined(__aarch64__)
  asm volatile(".arch_extension crc\ncrc32cx %w0, %w0, %x1" : "+r"(state) : "r"(word));
#endif
  return state;
}

// Entry n is the state that n zero bytes turn into the initial state. Padding the input's front with zeros
// then makes any length a whole number of words, without a branch on the remainder.
inline constexpr std::array<uint32_t, 8> kStateBeforeZeros = [] {
  constexpr uint32_t kPolynomial = 0x82F63B78;
  std::array<uint32_t, 8> states{};
  uint32_t state = ~0U;
  for (uint32_t& entry : states) {
    entry = state;
    for (int bit = 0; bit < 8; ++bit)
      state = (state >> 31) != 0 ? ((state ^ kPolynomial) << 1) | 1 : state << 1;
  }
  return states;
}();

// Works on every processor.
uint32_t LibraryCrc32c(std::string_view data);

}  // namespace crc_detail

inline uint32_t Crc32c(std::string_view data) {
  if (data.size() < 8 || data.size() >= crc_detail::kLongInput || !crc_detail::kHasInstruction) [[unlikely]] {
    return crc_detail::LibraryCrc32c(data);
  }
  const size_t padding = -data.size() % 8;
  uint64_t state = crc_detail::AddWord(crc_detail::kStateBeforeZeros[padding], Load<uint64_t>(data.data())
                                                                                   << (8 * padding));
  for (size_t at = 8 - padding; at < data.size(); at += 8) {
    state = crc_detail::AddWord(state, Load<uint64_t>(data.data() + at));
  }
  return ~static_cast<uint32_t>(state);
}

// The form in which TFRecord files store a checksum.
constexpr uint32_t MaskChecksum(uint32_t checksum) { return std::rotr(checksum, 15) + 0xA282EAD8U; }

inline uint32_t MaskedCrc32c(std::string_view data) { return MaskChecksum(Crc32c(data)); }

}  // namespace tensorglass
