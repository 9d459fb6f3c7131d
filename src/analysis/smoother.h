#pragma once

#include <cmath>
#include <cstddef>
#include <span>

namespace tensorglass {

// TensorBoard's debiased exponential moving average, fed a block at a time. It is blind to the spacing of
// steps. A value that is not finite passes through and leaves the average as it was.
class Smoother {
 public:
  // 0 < weight < 1.
  explicit Smoother(double weight) : weight_(weight) {}

  void Smooth(std::span<const double> values, double* out) {
    constexpr double kNegligibleBias = 1e-17;
    const double weight = weight_;
    double average = average_;
    double bias = bias_;
    for (size_t i = 0; i < values.size(); ++i) {
      if (!std::isfinite(values[i])) [[unlikely]] {
        out[i] = values[i];
        continue;
      }
      average = average * weight + (1 - weight) * values[i];
      out[i] = average;
      if (bias > kNegligibleBias) {
        bias *= weight;
        out[i] /= 1 - bias;
      }
    }
    // Over a long stretch of zeros the average would stick at a subnormal, which some processors crawl on.
    average_ = std::fpclassify(average) == FP_SUBNORMAL ? 0 : average;
    bias_ = bias;
  }

 private:
  double weight_;
  double average_ = 0;
  double bias_ = 1;  // The weight to the power of the number of values so far.
};

}  // namespace tensorglass
