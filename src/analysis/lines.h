#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "analysis/series.h"

namespace tensorglass {

// Points that a chart joins and smooths as one curve. It borrows from its series.
struct Line {
  size_t writer = 0;
  bool superseded = false;
  std::vector<const Block*> blocks;  // Never empty.
  std::vector<Point> restarts;       // The first point after each.
};

// Files that follow one another in time make one standing line; files that overlap are concurrent writers,
// with a line each. What one attempt logged and a restart superseded is a line of its own.
std::vector<Line> LinesOf(const Series& series);

}  // namespace tensorglass
