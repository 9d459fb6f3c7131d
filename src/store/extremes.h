#pragma once

#include <cstddef>
#include <span>

namespace tensorglass {

// The earliest places of the lowest and the highest value.
struct Extremes {
  size_t lowest_at = 0;
  size_t highest_at = 0;
};

// Passes over values that are not finite. Both places are 0 if there are no others.
Extremes FindExtremes(std::span<const double> values);

}  // namespace tensorglass
