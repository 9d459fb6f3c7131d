#include "analysis/smoother.h"

#include <cmath>
#include <vector>

#include <gmock/gmock.h>

namespace tensorglass::test {
namespace {

std::vector<double> ByDefinition(const std::vector<double>& values, double weight) {
  std::vector<double> smoothed = values;
  double average = 0;
  int count = 0;
  for (double& value : smoothed) {
    if (!std::isfinite(value)) continue;
    average = weight * average + (1 - weight) * value;
    value = average / (1 - std::pow(weight, ++count));
  }
  return smoothed;
}

TEST(Smoother, FollowsTheDefinitionWhereverANonFiniteValueFalls) {
  constexpr size_t kBlock = 103;
  for (const double odd_one : {0.5, double{NAN}, HUGE_VAL, -HUGE_VAL}) {
    for (size_t at = kBlock; at < 2 * kBlock; ++at) {
      std::vector<double> values(3 * kBlock);
      for (size_t i = 0; i < values.size(); ++i) values[i] = std::sin(static_cast<double>(i * i));
      values[at] = odd_one;

      Smoother smoother(0.6);
      std::vector<double> smoothed(values.size());
      for (size_t begin = 0; begin < values.size(); begin += kBlock) {
        smoother.Smooth({&values[begin], kBlock}, &smoothed[begin]);
      }
      ASSERT_THAT(smoothed,
                  testing::Pointwise(testing::NanSensitiveDoubleNear(1e-14), ByDefinition(values, 0.6)));
    }
  }
}

}  // namespace
}  // namespace tensorglass::test
