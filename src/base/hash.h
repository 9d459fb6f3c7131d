#pragma once

#include <cstdint>

namespace tensorglass {

// The order matters. Not for input that is chosen to collide.
constexpr uint64_t CombineHashes(uint64_t first, uint64_t second) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15U;
  uint64_t hash = (first ^ first >> 32) * kGoldenRatio + second;
  hash = (hash ^ hash >> 29) * kGoldenRatio;
  return hash ^ hash >> 32;
}

}  // namespace tensorglass
