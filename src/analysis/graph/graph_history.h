#pragma once

#include <vector>

#include "analysis/graph/logged_items.h"
#include "analysis/graph/trace_index.h"
#include "base/text.h"

namespace tensorglass {

// The graphs that a run has logged, restart after restart.
class GraphHistory {
 public:
  // In the order of ItemsOf.
  explicit GraphHistory(std::vector<LoggedItem> graphs);

  // The last graph in the trace's own file, or else the last that was logged before the trace. May be null.
  const Blob* TracedBy(const TraceSource& trace) const;

 private:
  std::vector<LoggedItem> graphs_;
  StringMap<size_t> last_of_file_;
  std::vector<double> latest_times_;  // Up to each graph, so they never fall even where a clock does.
};

}  // namespace tensorglass
