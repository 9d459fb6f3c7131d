#pragma once

#include <span>
#include <vector>

#include "analysis/axis.h"
#include "analysis/bucket.h"

namespace tensorglass {

struct ReducedLine {
  std::vector<Row> rows;
  bool exact = false;  // Every point in the window is among the rows.
};

// Reduces a line to what its buckets can show, after smoothing all of it with the given weight (0 for none).
// docs/api.md says which points are kept.
ReducedLine ReduceLine(std::span<const Block* const> blocks, const Axis& axis, const Buckets& buckets,
                       double smoothing);

}  // namespace tensorglass
