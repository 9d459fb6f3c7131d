#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "store/block.h"

namespace tensorglass {

struct Interval {
  double low;
  double high;

  bool Contains(double x) const { return x >= low && x <= high; }
};

std::optional<Interval> Hull(std::optional<Interval> a, std::optional<Interval> b);

// Gives the points of one run their x.
class Axis {
 public:
  static Axis Step() { return {true, 0}; }
  static Axis SecondsSince(double origin) { return {false, origin}; }

  double XOf(const Point& point) const {
    return is_step_ ? static_cast<double>(point.step) : point.wall_time - origin_;
  }

  // The block's range, if neither its steps nor its x ever go back: its summary then stands for all of it.
  std::optional<Interval> OrderedRange(const BlockSummary& block) const {
    if (!block.steps_ascend || (!is_step_ && !block.wall_times_ascend)) return std::nullopt;
    return Interval{XOf(block.first), XOf(block.last)};
  }

  // The range of the finite x, or of the positive ones.
  std::optional<Interval> Extent(std::span<const Block* const> blocks, bool only_positive) const;

  // The number of points in the window, counted only until it exceeds `limit`.
  uint64_t CountWithin(std::span<const Block* const> blocks, Interval window, uint64_t limit) const;

 private:
  Axis(bool is_step, double origin) : is_step_(is_step), origin_(origin) {}

  bool is_step_;
  double origin_;
};

// Divides a window into columns. Bucket 0 is all that lies left of it, and the last all that lies right of
// it.
class Buckets {
 public:
  // A logarithmic window must be positive.
  Buckets(Interval window, size_t columns, bool logarithmic);

  Interval window() const { return window_; }
  size_t columns() const { return starts_.size() - 1; }
  size_t right() const { return starts_.size(); }
  static constexpr size_t kLeft = 0;

  // `x` must be finite. The search is quickest if it lies in the bucket `hint` or the next.
  size_t Find(double x, size_t hint) const;
  bool IsBeforeEndOf(size_t bucket, double x) const { return bucket == right() || x < starts_[bucket]; }

 private:
  Interval window_;
  std::vector<double> starts_;  // Of buckets 1 to right().
};

}  // namespace tensorglass
