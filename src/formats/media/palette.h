#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace tensorglass {

using Rgb = std::array<uint8_t, 3>;

struct IndexedPixels {
  std::vector<Rgb> palette;      // At most 256.
  std::vector<uint8_t> indices;  // One a pixel.
};

// Exact if there are at most 256 colours. `pixels` is [n, 3].
IndexedPixels ReduceColors(std::span<const uint8_t> pixels);

}  // namespace tensorglass
