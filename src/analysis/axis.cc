#include "analysis/axis.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tensorglass {

std::optional<Interval> Hull(std::optional<Interval> a, std::optional<Interval> b) {
  if (!a || !b) return a ? a : b;
  return Interval{std::min(a->low, b->low), std::max(a->high, b->high)};
}

std::optional<Interval> Axis::Extent(std::span<const Block* const> blocks, bool only_positive) const {
  const double floor = only_positive ? 0 : -std::numeric_limits<double>::infinity();
  std::optional<Interval> extent;
  PointColumns columns;
  for (const Block* block : blocks) {
    const std::optional<Interval> range = OrderedRange(block->summary());
    if (range && (range->low > floor || range->high <= floor)) {
      if (range->low > floor) extent = Hull(extent, range);
      continue;
    }
    block->Decode(columns);
    for (size_t i = 0; i < columns.size; ++i) {
      const double x = XOf(columns[i]);
      if (std::isfinite(x) && x > floor) extent = Hull(extent, Interval{x, x});
    }
  }
  return extent;
}

uint64_t Axis::CountWithin(std::span<const Block* const> blocks, Interval window, uint64_t limit) const {
  uint64_t count = 0;
  PointColumns columns;
  for (const Block* block : blocks) {
    if (count > limit) break;
    const std::optional<Interval> range = OrderedRange(block->summary());
    if (range && (range->high < window.low || range->low > window.high)) continue;
    if (range && window.Contains(range->low) && window.Contains(range->high)) {
      count += block->size();
      continue;
    }
    block->Decode(columns);
    for (size_t i = 0; i < columns.size; ++i)
      count += static_cast<uint64_t>(window.Contains(XOf(columns[i])));
  }
  return count;
}

Buckets::Buckets(Interval window, size_t columns, bool logarithmic) : window_(window), starts_{window.low} {
  for (size_t i = 1; i < columns; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(columns);
    const double start = logarithmic ? std::exp(std::lerp(std::log(window.low), std::log(window.high), share))
                                     : std::lerp(window.low, window.high, share);
    starts_.push_back(std::clamp(start, starts_.back(), window.high));
  }
  starts_.push_back(std::nextafter(window.high, std::numeric_limits<double>::infinity()));
}

size_t Buckets::Find(double x, size_t hint) const {
  if (hint == kLeft || x >= starts_[hint - 1]) {
    if (IsBeforeEndOf(hint, x)) return hint;
    if (IsBeforeEndOf(hint + 1, x)) return hint + 1;
  }
  return std::ranges::upper_bound(starts_, x) - starts_.begin();
}

}  // namespace tensorglass
