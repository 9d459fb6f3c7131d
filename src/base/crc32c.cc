#include "base/crc32c.h"

#include <algorithm>

#include <isa-l/crc.h>

#if defined(__aarch64__) && defined(__linux__)
#include <asm/hwcap.h>
#include <sys/auxv.h>
#endif

namespace tensorglass::crc_detail {
namespace {

bool DetectInstruction() noexcept {
#if defined(__x86_64__)
  __builtin_cpu_init();
  return __builtin_cpu_supports("sse4.2");
#elif defined(__aarch64__) && defined(__linux__)
  return (getauxval(AT_HWCAP) & HWCAP_CRC32) != 0;
#else
  return false;
#endif
}

}  // namespace

const bool kHasInstruction = DetectInstruction();

uint32_t LibraryCrc32c(std::string_view data) {
  constexpr size_t kMostPerCall = size_t{1} << 30;  // ISA-L takes the length as an int.
  uint32_t state = ~0U;
  while (!data.empty()) {
    const size_t length = std::min(data.size(), kMostPerCall);
    auto* bytes = reinterpret_cast<unsigned char*>(const_cast<char*>(data.data()));
    state = crc32_iscsi(bytes, static_cast<int>(length), state);
    data.remove_prefix(length);
  }
  return ~state;
}

}  // namespace tensorglass::crc_detail
