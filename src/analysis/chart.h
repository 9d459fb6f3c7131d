#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/lines.h"
#include "analysis/reduce.h"
#include "store/store.h"

namespace tensorglass {

struct ChartQuery {
  enum class XAxis { kStep, kRelative, kWall };

  XAxis axis = XAxis::kStep;
  std::optional<double> from;  // Finite.
  std::optional<double> to;
  bool log_x = false;
  size_t buckets = 500;
  double smoothing = 0;
  bool with_superseded = false;
};

struct ChartLine {
  RunId run;
  size_t writer;
  std::string file_name;  // Of its first file.
  bool superseded;
  uint64_t points;  // In the whole line.
  ReducedLine reduced;
  std::vector<Restart> restarts;  // In the window.
};

struct Chart {
  std::optional<Interval> extent;
  std::vector<ChartLine> lines;
  uint64_t hidden_superseded = 0;
};

// One tag of several runs, reduced to a window. docs/api.md describes the result.
Chart MakeChart(const std::vector<SharedRun>& runs, TagId tag, const ChartQuery& query);

}  // namespace tensorglass
