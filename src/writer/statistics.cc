#include "writer/statistics.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <span>

#include "base/bytes.h"
#include "base/vectorized.h"
#include "writer/arrays.h"

namespace tensorglass {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Neighbouring values go to different sets of counters, so that a run of equal ones does not wait on one.
constexpr size_t kTallies = 4;

struct Moments {
  double min = kInfinity;
  double max = -kInfinity;
  double sum = 0;
  double sum_squares = 0;

  void Add(const Moments& other) {
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    sum += other.sum;
    sum_squares += other.sum_squares;
  }
};

// Explicit lanes, since a compiler may not reorder a sum. They also make it the same on every processor.
TENSORGLASS_VECTORIZED Moments MomentsOf(std::span<const double> values) {
  constexpr size_t kLanes = 4;
  using Lanes = double __attribute__((vector_size(kLanes * sizeof(double))));
  struct LaneMoments {
    Lanes min = Lanes{} + kInfinity;
    Lanes max = Lanes{} - kInfinity;
    Lanes sum = {};
    Lanes sum_squares = {};
  };
  // Two sets, so that an addition need not wait for the one before.
  std::array<LaneMoments, 2> sets;
  size_t at = 0;
  while (at + sets.size() * kLanes <= values.size()) {
    for (LaneMoments& set : sets) {
      Lanes next;
      std::memcpy(&next, &values[at], sizeof next);
      set.min = next < set.min ? next : set.min;
      set.max = next > set.max ? next : set.max;
      set.sum += next;
      set.sum_squares += next * next;
      at += kLanes;
    }
  }
  Moments moments;
  for (const LaneMoments& set : sets) {
    for (size_t lane = 0; lane < kLanes; ++lane)
      moments.Add({set.min[lane], set.max[lane], set.sum[lane], set.sum_squares[lane]});
  }
  for (const double value : values.subspan(at)) moments.Add({value, value, value, value * value});
  return moments;
}

// A value's slot is the number of edges at or below it, so the first and last slots lie outside the edges.
size_t SlotAmong(std::span<const double> edges, double value) {
  return std::ranges::upper_bound(edges, value) - edges.begin();
}

// TensorFlow's edges: zero, and 1e-12 * 1.1^k on both sides up to 1e20. Doubles that share their top 16 bits
// differ by at most a sixteenth, so at most one edge lies among them: a table and one comparison find a slot.
class DefaultEdges {
 public:
  DefaultEdges() {
    constexpr double kSmallest = 1e-12;
    std::vector<double> positive = {kSmallest};
    while (positive.back() * 1.1 < 1e20) positive.push_back(positive.back() * 1.1);
    for (size_t i = positive.size(); i > 0; --i) edges_.push_back(-positive[i - 1]);
    edges_.push_back(0);
    edges_.insert(edges_.end(), positive.begin(), positive.end());

    // Walks outwards from zero on both sides, since a search for each entry would slow every start.
    const size_t half = lowest_slot_.size() / 2;
    size_t up = positive.size();
    size_t down = up + 1;
    for (uint64_t top = 0; top < half; ++top) {
      const uint64_t bits = top << kLowBits;
      while (up < edges_.size() && edges_[up] <= std::bit_cast<double>(bits)) ++up;
      while (down > 0 && edges_[down - 1] > -std::bit_cast<double>(bits | kLowMask)) --down;
      lowest_slot_[top] = static_cast<uint16_t>(up);
      lowest_slot_[half + top] = static_cast<uint16_t>(down);
    }
    edges_.push_back(kInfinity);
  }

  std::span<const double> edges() const { return {edges_.data(), edges_.size() - 1}; }

  // The values are finite, and at most a block. `slots` is kTallies sets of counters, one after another.
  void Count(std::span<const double> values, std::span<uint64_t> slots) const {
    // Finding all the slots first spares each increment from waiting on the look-ups before it.
    std::array<uint16_t, kBlockSize> found;
    const double* const edges = edges_.data();
    for (size_t i = 0; i < values.size(); ++i) {
      const uint16_t slot = lowest_slot_[std::bit_cast<uint64_t>(values[i]) >> kLowBits];
      found[i] = static_cast<uint16_t>(slot + (values[i] >= edges[slot] ? 1 : 0));
    }
    const size_t stride = slots.size() / kTallies;
    size_t at = 0;
    for (; at + kTallies <= values.size(); at += kTallies) {
      const auto four = Load<uint64_t>(reinterpret_cast<const char*>(&found[at]));
      for (size_t tally = 0; tally < kTallies; ++tally)
        ++slots[tally * stride + (four >> (16 * tally) & 0xFFFF)];
    }
    for (; at < values.size(); ++at) ++slots[found[at]];
  }

 private:
  static constexpr int kLowBits = 48;
  static constexpr uint64_t kLowMask = (uint64_t{1} << kLowBits) - 1;

  std::vector<double> edges_;  // With infinity at the end, which no value reaches.
  std::array<uint16_t, size_t{1} << (64 - kLowBits)> lowest_slot_;
};

// Made at load rather than on first use, when a fork could catch another thread halfway. Never destroyed,
// since a thread may still log while the process exits.
const DefaultEdges& kDefaultEdges = *new DefaultEdges();  // NOLINT(bugprone-throwing-static-initialization)

struct Buckets {
  std::vector<double> edges;
  std::vector<double> counts;  // One fewer.
};

Buckets Join(const Buckets& buckets, size_t group) {
  Buckets joined;
  for (size_t i = 0; i < buckets.counts.size(); ++i) {
    if (i % group == 0) {
      joined.edges.push_back(buckets.edges[i]);
      joined.counts.push_back(0);
    }
    joined.counts.back() += buckets.counts[i];
  }
  joined.edges.push_back(buckets.edges.back());
  return joined;
}

void KeepOccupied(const Buckets& buckets, HistogramCounts& out) {
  size_t first = 0;
  size_t end = buckets.counts.size();
  while (end > 1 && buckets.counts[end - 1] == 0) --end;
  while (first + 1 < end && buckets.counts[first] == 0) ++first;
  out.right_edges.assign(&buckets.edges[first], &buckets.edges[end] + 1);
  out.bucket_counts = {0};
  out.bucket_counts.insert(out.bucket_counts.end(), &buckets.counts[first], &buckets.counts[end - 1] + 1);
}

}  // namespace

HistogramCounts CountIntoBuckets(const ArrayView& values, const HistogramOptions& options) {
  const bool is_default = options.edges.empty();
  const std::span<const double> edges = is_default ? kDefaultEdges.edges() : options.edges;
  const size_t slot_count = edges.size() + 1;
  std::vector<uint64_t> slots(kTallies * slot_count);
  Moments moments;
  size_t finite = 0;
  ForEachBlock(values, [&](std::span<double> block) {
    Moments added = MomentsOf(block);
    if (!std::isfinite(added.sum)) [[unlikely]] {
      const auto others = std::ranges::remove_if(block, [](double value) { return !std::isfinite(value); });
      block = block.first(block.size() - others.size());
      added = MomentsOf(block);
    }
    moments.Add(added);
    finite += block.size();
    if (is_default) {
      kDefaultEdges.Count(block, slots);
    } else {
      for (const double value : block)
        ++slots[SlotAmong(edges.first(edges.size() - (value == edges.back())), value)];
    }
  });

  const auto count_in = [&](size_t slot) {
    uint64_t count = 0;
    for (size_t tally = 0; tally < kTallies; ++tally) count += slots[tally * slot_count + slot];
    return static_cast<double>(count);
  };
  Buckets buckets{{edges.begin(), edges.end()}, {}};
  for (size_t slot = 1; slot < edges.size(); ++slot) buckets.counts.push_back(count_in(slot));
  if (options.max_buckets > 0 && buckets.counts.size() > options.max_buckets)
    buckets = Join(buckets, buckets.counts.size() / options.max_buckets);

  // Exploding weights are what people look for, so the default edges stretch to hold them.
  if (is_default && count_in(0) > 0) {
    buckets.edges.insert(buckets.edges.begin(), moments.min);
    buckets.counts.insert(buckets.counts.begin(), count_in(0));
  }
  if (is_default && count_in(edges.size()) > 0) {
    buckets.edges.push_back(moments.max);
    buckets.counts.push_back(count_in(edges.size()));
  }
  HistogramCounts counts{moments.min, moments.max, static_cast<double>(finite), moments.sum,
                         moments.sum_squares};
  KeepOccupied(buckets, counts);
  return counts;
}

double NormOf(const ArrayView& values) {
  double sum_squares = 0;
  ForEachBlock(values, [&](std::span<double> block) { sum_squares += MomentsOf(block).sum_squares; });
  return std::sqrt(sum_squares);
}

std::vector<float> ComputePrCurve(const std::vector<double>& labels, const std::vector<double>& predictions,
                                  const std::vector<double>& weights, size_t thresholds) {
  std::vector<double> true_positives(thresholds);
  std::vector<double> false_positives(thresholds);
  for (size_t i = 0; i < labels.size(); ++i) {
    const double prediction = predictions[i] > 0 ? std::min(predictions[i], 1.0) : 0;
    // In single precision, so that a float32 prediction that equals a threshold reaches it.
    const auto reached =
        static_cast<size_t>(static_cast<float>(prediction * static_cast<double>(thresholds - 1)));
    true_positives[reached] += labels[i] * weights[i];
    false_positives[reached] += (1 - labels[i]) * weights[i];
  }
  for (std::vector<double>* counts : {&true_positives, &false_positives})
    std::partial_sum(counts->rbegin(), counts->rend(), counts->rbegin());

  constexpr double kLeastDivisor = 1e-7;
  std::vector<float> rows(6 * thresholds);
  for (size_t i = 0; i < thresholds; ++i) {
    const double hits = true_positives[i];
    const double false_alarms = false_positives[i];
    const std::array column = {hits,
                               false_alarms,
                               false_positives[0] - false_alarms,
                               true_positives[0] - hits,
                               hits / std::max(kLeastDivisor, hits + false_alarms),
                               hits / std::max(kLeastDivisor, true_positives[0])};
    for (size_t row = 0; row < column.size(); ++row)
      rows[row * thresholds + i] = static_cast<float>(column[row]);
  }
  return rows;
}

}  // namespace tensorglass
