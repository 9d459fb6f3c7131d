#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "analysis/series.h"

namespace tensorglass {

struct Restart {
  Point point;      // The first one after it.
  bool supersedes;  // Or the job just went on in a new file.
};

// Points that a chart joins and smooths as one curve. It borrows from its series.
struct Line {
  size_t writer = 0;
  bool superseded = false;
  size_t first_file = 0;             // Among the run's.
  std::vector<const Block*> blocks;  // Never empty.
  std::vector<Restart> restarts;
};

// Files that follow one another in time make one standing line; files that overlap are concurrent writers,
// with a line each. What one attempt logged and a restart superseded is a line of its own.
std::vector<Line> LinesOf(const Series& series);

}  // namespace tensorglass
