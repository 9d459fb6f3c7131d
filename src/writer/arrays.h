// Reads the elements of an ArrayView, whatever their type.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "tensorglass/array_view.h"

namespace tensorglass {

// These three need a shape with no negative size.
size_t CountElements(const ArrayView& array);
std::string_view BytesOf(const ArrayView& array);
// The type must be real.
void ReadElements(const ArrayView& array, size_t first, std::span<double> out);

bool IsReal(DataType type);

inline constexpr size_t kBlockSize = 1024;

// Hands over the elements as doubles, in blocks that stay in the processor's cache. `take` may change them.
template <class Take>
void ForEachBlock(const ArrayView& array, const Take& take) {
  alignas(64) std::array<double, kBlockSize> buffer;
  const size_t count = CountElements(array);
  for (size_t first = 0; first < count; first += buffer.size()) {
    const std::span<double> block(buffer.data(), std::min(buffer.size(), count - first));
    ReadElements(array, first, block);
    take(block);
  }
}

template <class Float>
std::vector<Float> ElementsAs(const ArrayView& array) {
  std::vector<Float> elements;
  elements.reserve(CountElements(array));
  ForEachBlock(array,
               [&](std::span<double> block) { elements.insert(elements.end(), block.begin(), block.end()); });
  return elements;
}

}  // namespace tensorglass
