// What is known of a tensor's values, short of the values themselves.
#pragma once

#include <cstdint>
#include <optional>

namespace tensorglass {

// A set of the flags below. Zero is a tensor that is known to be finite.
using Flaws = uint8_t;

namespace flaws {
inline constexpr Flaws kNan = 1;
inline constexpr Flaws kNegativeInfinity = 2;
inline constexpr Flaws kPositiveInfinity = 4;
inline constexpr Flaws kUnspecified = 8;  // One of the three above, but it was not recorded which.
inline constexpr Flaws kBad = kNan | kNegativeInfinity | kPositiveInfinity | kUnspecified;
inline constexpr Flaws kNotMeasured = 16;  // Its values were not looked at, or mean nothing. Stands alone.
}  // namespace flaws

constexpr bool IsBad(Flaws flaws) { return (flaws & flaws::kBad) != 0; }

// Each figure is there only if it was recorded.
struct TensorHealth {
  std::optional<uint64_t> count;
  std::optional<uint64_t> nan;
  std::optional<uint64_t> negative_infinity;
  std::optional<uint64_t> positive_infinity;
  // All below are of the finite values.
  std::optional<uint64_t> negative;
  std::optional<uint64_t> zero;
  std::optional<uint64_t> positive;
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> mean;
  std::optional<double> deviation;  // Of the population.

  bool operator==(const TensorHealth&) const = default;
};

constexpr Flaws FlawsOf(const TensorHealth& health) {
  if (!health.nan || !health.negative_infinity || !health.positive_infinity) return flaws::kNotMeasured;
  return (*health.nan > 0 ? flaws::kNan : 0) |
         (*health.negative_infinity > 0 ? flaws::kNegativeInfinity : 0) |
         (*health.positive_infinity > 0 ? flaws::kPositiveInfinity : 0);
}

}  // namespace tensorglass
