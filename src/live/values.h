// The numbers that a view shows, and their statistics. `Real` is float or double.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "live/tensor.h"

namespace tensorglass::live {

// Whether a float could not hold each value of the type exactly.
bool NeedsDoubles(int64_t type);

// Each of these gives a view of a snapshot's own bytes or of `storage`.
template <class Real>
std::span<const Real> ValuesOf(const Snapshot& snapshot, std::vector<Real>& storage);

// The snapshots have one shape, and the latest is last.
template <class Real>
std::span<const Real> ChangeOf(std::span<const Snapshot> two, std::vector<Real>& storage);
// Of the population, for each element.
template <class Real>
std::span<const Real> VarianceOf(std::span<const Snapshot> window, std::vector<Real>& storage);

// From `min` to `deviation`, and the histogram, they are over the finite values.
struct Statistics {
  uint64_t count = 0;
  uint64_t finite = 0;
  uint64_t zeros = 0;
  uint64_t nan = 0;
  uint64_t positive_infinity = 0;
  uint64_t negative_infinity = 0;
  double min = 0;
  double max = 0;
  double mean = 0;
  double deviation = 0;
  std::array<uint64_t, 64> histogram = {};  // Of equal widths from `min` to `max`.
};

template <class Real>
Statistics StatisticsOf(std::span<const Real> values);

}  // namespace tensorglass::live
