#include "live/values.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <type_traits>

#include "base/bytes.h"
#include "base/vectorized.h"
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
struct Totals {
  Real min = std::numeric_limits<Real>::infinity();
  Real max = -std::numeric_limits<Real>::infinity();
  double sum = 0;  // Times kShare.
  uint64_t zeros = 0;
};

// Keeps a sum of doubles from overflowing.
template <class Real>
constexpr double kShare = sizeof(Real) == 8 ? 0x1p-44 : 1;

// Returns false, having added nothing, unless all the values are finite.
template <class Real>
TENSORGLASS_VECTORIZED bool AddIfFinite(const Real* values, size_t count, Totals<Real>& totals) {
  Real min = totals.min;
  Real max = totals.max;
  double sum = 0;
  uint32_t zeros = 0;
#pragma omp simd reduction(min : min) reduction(max : max) reduction(+ : sum, zeros)
  for (size_t i = 0; i < count; ++i) {
    min = values[i] < min ? values[i] : min;
    max = values[i] > max ? values[i] : max;
    sum += values[i] * kShare<Real>;
    zeros += values[i] == 0 ? 1 : 0;
  }
  if (!std::isfinite(sum)) return false;
  totals = {min, max, totals.sum + sum, totals.zeros + zeros};
  return true;
}

// A copy of the block's finite values.
template <class Real>
std::span<const Real> KeepFinite(std::span<const Real> block, std::array<Real, kBlock>& buffer) {
  const auto end =
      std::ranges::copy_if(block, buffer.begin(), [](Real value) { return std::isfinite(value); }).out;
  return {buffer.begin(), end};
}

template <class Real>
void CountKinds(std::span<const Real> values, Statistics& out) {
  constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
  Totals<Real> totals;
  std::array<Real, kBlock> buffer;
  for (size_t first = 0; first < values.size(); first += kBlock) {
    std::span<const Real> block = values.subspan(first, std::min(kBlock, values.size() - first));
    if (!AddIfFinite(block.data(), block.size(), totals)) {
      out.positive_infinity += std::ranges::count(block, kInfinity);
      out.negative_infinity += std::ranges::count(block, -kInfinity);
      block = KeepFinite(block, buffer);
      AddIfFinite(block.data(), block.size(), totals);
    }
    out.finite += block.size();
  }
  out.zeros = totals.zeros;
  out.nan = out.count - out.finite - out.positive_infinity - out.negative_infinity;
  if (out.finite == 0) return;
  out.min = totals.min;
  out.max = totals.max;
  out.mean = std::clamp(totals.sum / static_cast<double>(out.finite) / kShare<Real>, out.min, out.max);
}

constexpr int kBins = std::tuple_size_v<decltype(Statistics::histogram)>;

// Measures values in bins from the least, which keeps squares within bounds.
struct Ruler {
  double scale;
  double origin;
  double centre;
};

// Finds the bins of finite values, and returns the sum of their squared distances from the centre.
template <class Real>
TENSORGLASS_VECTORIZED double FindBins(const Real* values, size_t count, Ruler ruler, int32_t* bins) {
  double squares = 0;
#pragma omp simd reduction(+ : squares)
  for (size_t i = 0; i < count; ++i) {
    const double position = values[i] * ruler.scale - ruler.origin;
    squares += (position - ruler.centre) * (position - ruler.centre);
    const auto bin = static_cast<int32_t>(position);
    bins[i] = bin < 0 ? 0 : bin < kBins ? bin : kBins - 1;
  }
  return squares;
}

template <class Real>
void MeasureSpread(std::span<const Real> values, Statistics& out) {
  const double scale = kBins / 2.0 / (out.max / 2 - out.min / 2);
  if (!std::isfinite(scale)) {
    out.histogram[0] = out.finite;
    return;
  }
  const Ruler ruler{scale, out.min * scale, out.mean * scale - out.min * scale};
  double squares = 0;
  std::array<Real, kBlock> buffer;
  std::array<int32_t, kBlock> bins;
  // Several sets of counters, so that a run of equal values does not wait on one.
  std::array<std::array<uint64_t, kBins>, 4> tallies = {};
  for (size_t first = 0; first < values.size(); first += kBlock) {
    std::span<const Real> block = values.subspan(first, std::min(kBlock, values.size() - first));
    if (out.finite < out.count) block = KeepFinite(block, buffer);
    squares += FindBins(block.data(), block.size(), ruler, bins.data());
    for (size_t i = 0; i < block.size(); ++i) ++tallies[i % tallies.size()][bins[i]];
  }
  for (const auto& tally : tallies)
    std::ranges::transform(tally, out.histogram, out.histogram.begin(), std::plus());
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
