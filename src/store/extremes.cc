#include "store/extremes.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

#include "base/vectorized.h"

namespace tensorglass {
namespace {

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
constexpr int64_t kInfinityBits = std::bit_cast<int64_t>(std::numeric_limits<double>::infinity());

// An integer that orders as the double does. Compilers use vectors for the minimum of integers, but not of
// doubles, whose NaN makes the order of comparisons matter.
int64_t OrderKey(double value) {
  const auto bits = std::bit_cast<int64_t>(value);
  return bits ^ (bits >> 63 & kLargest);
}

// All ones if the value is NaN or infinite, else zero.
int64_t NonFiniteMask(double value) {
  return (kInfinityBits - 1 - (std::bit_cast<int64_t>(value) & kLargest)) >> 63;
}

}  // namespace

TENSORGLASS_VECTORIZED Extremes FindExtremes(std::span<const double> values) {
  int64_t lowest = kLargest;
  int64_t highest = ~kLargest;
  for (const double value : values) {
    const int64_t ignored = NonFiniteMask(value);
    const int64_t key = OrderKey(value) & ~ignored;
    lowest = std::min(lowest, key | (kLargest & ignored));
    highest = std::max(highest, key | (~kLargest & ignored));
  }
  if (lowest > highest) return {};

  size_t lowest_at = SIZE_MAX;
  size_t highest_at = SIZE_MAX;
  for (size_t i = 0; i < values.size(); ++i) {
    const int64_t key = OrderKey(values[i]);
    lowest_at = std::min(lowest_at, i | -static_cast<size_t>(key != lowest));
    highest_at = std::min(highest_at, i | -static_cast<size_t>(key != highest));
  }
  return {lowest_at, highest_at};
}

}  // namespace tensorglass
