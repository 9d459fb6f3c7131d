#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "store/block.h"

namespace tensorglass {

// A point that a chart is to draw.
struct Row {
  uint64_t index;  // In its line.
  Point point;
  double smoothed;
  bool breaks = false;  // The line does not lead to it from the row before.
};

// An unpacked block with its smoothed values.
struct BlockRows {
  uint64_t first_index;
  const PointColumns& columns;
  const double* smoothed;  // The values themselves when there is no smoothing.
  bool all_finite;

  Row operator[](size_t i) const { return {first_index + i, columns[i], smoothed[i]}; }
};

// The few points that draw the same pixels as all the points in one column of a chart.
class Bucket {
 public:
  // Points must be added in the order of their line.
  void Add(const Row& row);
  void Add(const BlockRows& rows, size_t begin, size_t end);
  // A whole block of finite values, not smoothed.
  void Add(uint64_t first_index, const BlockSummary& block);

  // Appends them in the order of their line, and empties the bucket.
  void MoveTo(std::vector<Row>& out);

 private:
  enum Role : size_t {
    kFirst,
    kLast,
    kLowest,
    kHighest,
    kLowestSmoothed,
    kHighestSmoothed,
    kNan,
    kPositiveInfinity,
    kNegativeInfinity,
    kLastNonFinite,
    kRoleCount,
  };

  bool Has(Role role) const { return (filled_ >> role & 1) != 0; }
  void Keep(Role role, const Row& row) {
    rows_[role] = row;
    filled_ |= 1U << role;
  }
  void KeepExtremes(const Row& row);

  std::array<Row, kRoleCount> rows_;
  unsigned filled_ = 0;
};

}  // namespace tensorglass
