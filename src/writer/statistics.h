// What the writer works out from arrays of real numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tensorglass/summaries.h"

namespace tensorglass {

// Over the finite values, so `count` tells whether there were others. A bucket holds its left edge, and the
// last both. Empty buckets at the ends are left out, but for one on the left, whose edge the next one needs.
HistogramCounts CountIntoBuckets(const ArrayView& values, const HistogramOptions& options);

// The Euclidean norm, summed in double precision.
double NormOf(const ArrayView& values);

// [6, thresholds], as EncodePrCurveSummary takes it. Predictions outside [0, 1] count as the nearer end,
// and NaN as 0.
std::vector<float> ComputePrCurve(const std::vector<double>& labels, const std::vector<double>& predictions,
                                  const std::vector<double>& weights, size_t thresholds);

}  // namespace tensorglass
