#include "formats/debug/measure.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "base/bytes.h"
#include "formats/dtype.h"

namespace tensorglass {
namespace {

constexpr int64_t kFloatType = 1;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class At>
void AddMoments(size_t count, const At& at, uint64_t finite, TensorHealth& health) {
  // Squares of huge or tiny doubles would leave the range. A power of two changes no digit.
  const int exponent = std::clamp(std::ilogb(std::max({-*health.min, *health.max, 1e-300})), -1000, 1000);
  const double scale = std::ldexp(1.0, -exponent);
  double sum = 0;
  for (size_t i = 0; i < count; ++i) sum += std::isfinite(at(i)) ? at(i) * scale : 0;
  const double mean = std::clamp(sum / static_cast<double>(finite), *health.min * scale, *health.max * scale);
  double squares = 0;
  for (size_t i = 0; i < count; ++i) {
    const double offset = std::isfinite(at(i)) ? at(i) * scale - mean : 0;
    squares += offset * offset;
  }
  health.mean = mean / scale;
  health.deviation = std::sqrt(squares / static_cast<double>(finite)) / scale;
}

template <class At>
TensorHealth Measure(size_t count, const At& at) {
  uint64_t below = 0;
  uint64_t zero = 0;
  uint64_t above = 0;
  uint64_t negative_infinity = 0;
  uint64_t positive_infinity = 0;
  double min = kInfinity;
  double max = -kInfinity;
  for (size_t i = 0; i < count; ++i) {
    const double value = at(i);
    below += value < 0;
    zero += value == 0;
    above += value > 0;
    negative_infinity += value == -kInfinity;
    positive_infinity += value == kInfinity;
    if (!std::isfinite(value)) continue;
    min = std::min(min, value);
    max = std::max(max, value);
  }
  TensorHealth health{.count = count,
                      .nan = count - below - zero - above,
                      .negative_infinity = negative_infinity,
                      .positive_infinity = positive_infinity,
                      .negative = below - negative_infinity,
                      .zero = zero,
                      .positive = above - positive_infinity};
  if (min > max) return health;
  health.min = min;
  health.max = max;
  AddMoments(count, at, *health.negative + zero + *health.positive, health);
  return health;
}

}  // namespace

TensorHealth MeasureHealth(int64_t type, std::string_view bytes) {
  const std::optional<NumberType> number = FindNumberType(type);
  if (!number) return {};
  const size_t count = bytes.size() / number->bytes;
  if (type == kFloatType)
    return Measure(count, [&](size_t i) -> double { return Load<float>(&bytes[i * sizeof(float)]); });
  std::vector<double> values(count);
  for (size_t i = 0; i < count; ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[i * number->bytes], number->bytes);
    values[i] = number->to_double(bits);
  }
  return MeasureHealth(values);
}

TensorHealth MeasureHealth(std::span<const double> values) {
  return Measure(values.size(), [&](size_t i) { return values[i]; });
}

}  // namespace tensorglass
