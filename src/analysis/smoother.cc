#include "analysis/smoother.h"

#include <array>
#include <cmath>
#include <cstddef>

namespace tensorglass {
namespace {

constexpr double kNegligibleBias = 1e-17;

// Goes four values at a time, since each step of the average must wait for the one before. Stops before a
// value that is not finite, and returns how many it took.
size_t SmoothInFours(std::span<const double> values, double weight, double& average, double* out) {
  const double rest = 1 - weight;
  const double square = weight * weight;
  const std::array decays = {weight, square, square * weight, square * square};
  double before = average;
  size_t done = 0;
  for (; done + decays.size() <= values.size(); done += decays.size()) {
    std::array<double, decays.size()> added{rest * values[done]};
    for (size_t i = 1; i < added.size(); ++i) added[i] = added[i - 1] * weight + rest * values[done + i];
    if (!std::isfinite(added.back())) break;
    for (size_t i = 0; i < added.size(); ++i) out[done + i] = before * decays[i] + added[i];
    before = before * decays.back() + added.back();
  }
  average = before;
  return done;
}

}  // namespace

void Smoother::Smooth(std::span<const double> values, double* out) {
  const double weight = weight_;
  double average = average_;
  double bias = bias_;
  const size_t done = bias > kNegligibleBias ? 0 : SmoothInFours(values, weight, average, out);
  for (size_t i = done; i < values.size(); ++i) {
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

}  // namespace tensorglass
