#pragma once

#include <span>

namespace tensorglass {

// TensorBoard's debiased exponential moving average, fed a block at a time. It is blind to the spacing of
// steps. A value that is not finite passes through and leaves the average as it was.
class Smoother {
 public:
  // 0 < weight < 1.
  explicit Smoother(double weight) : weight_(weight) {}

  void Smooth(std::span<const double> values, double* out);

 private:
  double weight_;
  double average_ = 0;
  double bias_ = 1;  // The weight to the power of the number of values so far.
};

}  // namespace tensorglass
