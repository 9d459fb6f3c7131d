#include "analysis/graph/graph_history.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tensorglass {

GraphHistory::GraphHistory(std::vector<LoggedItem> graphs) : graphs_(std::move(graphs)) {
  double latest = -std::numeric_limits<double>::infinity();
  for (size_t index = 0; index < graphs_.size(); ++index) {
    const Blob& blob = graphs_[index].blob;
    last_of_file_[blob.path] = index;
    latest = std::fmax(latest, blob.item.value_or(Item{}).wall_time);  // It passes over a NaN.
    latest_times_.push_back(latest);
  }
}

const Blob* GraphHistory::TracedBy(const TraceSource& trace) const {
  if (const auto own = last_of_file_.find(trace.blob.path); own != last_of_file_.end())
    return &graphs_[own->second].blob;
  const auto earlier = std::ranges::upper_bound(latest_times_, trace.wall_time) - latest_times_.begin();
  return earlier == 0 ? nullptr : &graphs_[earlier - 1].blob;
}

}  // namespace tensorglass
