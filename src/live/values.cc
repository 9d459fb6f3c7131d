#include "live/values.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "base/bytes.h"
#include "formats/dtype.h"

namespace tensorglass::live {
namespace {

constexpr int64_t kFloat32 = 1;
constexpr int64_t kFloat64 = 2;
constexpr size_t kBlock = 1024;

// Reads any stretch of a snapshot as `Real`.
template <class Real>
class Reader {
 public:
  // `uses` is about how many values will be read, which tells whether a table of all patterns pays.
  Reader(int64_t type, size_t uses)
      : is_real_(type == (sizeof(Real) == 4 ? kFloat32 : kFloat64)), type_(FindNumberType(type).value()) {
    constexpr size_t kPatterns = size_t{1} << 16;
    if (type_.bytes != 2 || uses < kPatterns) return;
    table_.resize(kPatterns);
    for (size_t bits = 0; bits < kPatterns; ++bits) table_[bits] = static_cast<Real>(type_.to_double(bits));
  }

  bool is_real() const { return is_real_; }

  void Read(const Snapshot& snapshot, size_t first, std::span<Real> out) const {
    const char* bytes = snapshot.bytes.get() + first * type_.bytes;
    if (is_real_) {
      std::memcpy(out.data(), bytes, out.size_bytes());
    } else if (!table_.empty()) {
      for (size_t i = 0; i < out.size(); ++i) out[i] = table_[Load<uint16_t>(bytes + 2 * i)];
    } else {
      for (size_t i = 0; i < out.size(); ++i) {
        uint64_t bits = 0;
        std::memcpy(&bits, bytes + i * type_.bytes, type_.bytes);
        out[i] = static_cast<Real>(type_.to_double(bits));
      }
    }
  }

 private:
  bool is_real_;
  NumberType type_;
  std::vector<Real> table_;
};

template <class Real>
void CountKinds(std::span<const Real> values, Statistics& out) {
  Real min = std::numeric_limits<Real>::infinity();
  Real max = -min;
  double sum = 0;
  uint64_t zeros = 0;
  // A share at a time, so that the sum of doubles cannot overflow.
  const double share = sizeof(Real) == 8 ? 0x1p-44 : 1;
  for (const Real value : values) {
    if (!std::isfinite(value)) [[unlikely]] {
      ++(std::isnan(value) ? out.nan : value > 0 ? out.positive_infinity : out.negative_infinity);
      continue;
    }
    min = std::min(min, value);
    max = std::max(max, value);
    sum += value * share;
    zeros += value == 0 ? 1 : 0;
  }
  out.zeros = zeros;
  out.finite = out.count - out.nan - out.positive_infinity - out.negative_infinity;
  if (out.finite == 0) return;
  out.min = min;
  out.max = max;
  out.mean = std::clamp(sum / static_cast<double>(out.finite) / share, out.min, out.max);
}

// In units of the range, which keeps squares within bounds.
template <class Real>
void MeasureSpread(std::span<const Real> values, Statistics& out) {
  constexpr double kBins = std::tuple_size_v<decltype(out.histogram)>;
  const double half_range = out.max / 2 - out.min / 2;
  const double scale = kBins / 2 / half_range;
  if (!std::isfinite(scale)) {
    out.histogram[0] = out.finite;
    return;
  }
  const double origin = out.min * scale;
  const double centre = out.mean * scale - origin;
  double squares = 0;
  std::array<uint8_t, kBlock> bins;
  for (size_t first = 0; first < values.size(); first += kBlock) {
    size_t found = 0;
    for (const Real value : values.subspan(first, std::min(kBlock, values.size() - first))) {
      if (!std::isfinite(value)) [[unlikely]]
        continue;
      const double position = value * scale - origin;
      squares += (position - centre) * (position - centre);
      bins[found++] = static_cast<uint8_t>(std::clamp(position, 0.0, kBins - 1));
    }
    // Apart, so that an increment does not wait on the arithmetic before it.
    for (size_t i = 0; i < found; ++i) ++out.histogram[bins[i]];
  }
  out.deviation = std::sqrt(squares / static_cast<double>(out.finite)) / scale;
}

}  // namespace

bool NeedsDoubles(int64_t type) { return type != kFloat32 && FindNumberType(type).value().bytes >= 4; }

template <class Real>
std::span<const Real> ValuesOf(const Snapshot& snapshot, std::vector<Real>& storage) {
  const Reader<Real> reader(snapshot.type, snapshot.count);
  if (reader.is_real()) return {reinterpret_cast<const Real*>(snapshot.bytes.get()), snapshot.count};
  storage.resize(snapshot.count);
  reader.Read(snapshot, 0, storage);
  return storage;
}

template <class Real>
std::span<const Real> ChangeOf(std::span<const Snapshot> two, std::vector<Real>& storage) {
  const size_t count = two[1].count;
  const Reader<Real> reader(two[1].type, 2 * count);
  storage.resize(count);
  reader.Read(two[1], 0, storage);
  std::array<Real, kBlock> before;
  for (size_t first = 0; first < count; first += kBlock) {
    const size_t size = std::min(kBlock, count - first);
    reader.Read(two[0], first, {before.data(), size});
    for (size_t i = 0; i < size; ++i) storage[first + i] -= before[i];
  }
  return storage;
}

template <class Real>
std::span<const Real> VarianceOf(std::span<const Snapshot> window, std::vector<Real>& storage) {
  const size_t count = window.back().count;
  const auto frames = static_cast<double>(window.size());
  const Reader<Real> reader(window.back().type, window.size() * count);
  storage.resize(count);
  std::array<Real, kBlock> latest;
  std::array<Real, kBlock> earlier;
  for (size_t first = 0; first < count; first += kBlock) {
    const size_t size = std::min(kBlock, count - first);
    // Measured from the latest value, so that a tiny variance of large values does not cancel away.
    std::array<double, kBlock> sums = {};
    std::array<double, kBlock> squares = {};
    reader.Read(window.back(), first, {latest.data(), size});
    for (const Snapshot& snapshot : window.first(window.size() - 1)) {
      reader.Read(snapshot, first, {earlier.data(), size});
      for (size_t i = 0; i < size; ++i) {
        const double distance = static_cast<double>(earlier[i]) - latest[i];
        sums[i] += distance;
        squares[i] += distance * distance;
      }
    }
    for (size_t i = 0; i < size; ++i)
      storage[first + i] = static_cast<Real>((squares[i] - sums[i] * sums[i] / frames) / frames);
  }
  return storage;
}

template <class Real>
Statistics StatisticsOf(std::span<const Real> values) {
  Statistics statistics{.count = values.size()};
  CountKinds(values, statistics);
  if (statistics.finite > 0) MeasureSpread(values, statistics);
  return statistics;
}

template std::span<const float> ValuesOf(const Snapshot&, std::vector<float>&);
template std::span<const double> ValuesOf(const Snapshot&, std::vector<double>&);
template std::span<const float> ChangeOf(std::span<const Snapshot>, std::vector<float>&);
template std::span<const double> ChangeOf(std::span<const Snapshot>, std::vector<double>&);
template std::span<const float> VarianceOf(std::span<const Snapshot>, std::vector<float>&);
template std::span<const double> VarianceOf(std::span<const Snapshot>, std::vector<double>&);
template Statistics StatisticsOf(std::span<const float>);
template Statistics StatisticsOf(std::span<const double>);

}  // namespace tensorglass::live
