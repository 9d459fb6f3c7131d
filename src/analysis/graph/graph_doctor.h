#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "analysis/graph/graph_library.h"
#include "base/finding.h"
#include "base/recent_cache.h"
#include "ingest/log_roots.h"

namespace tensorglass {

// Finds what is wrong with a store's graphs, and remembers it until they change. Thread-safe.
class GraphDoctor {
 public:
  using OnProgress = std::function<void(size_t graphs_done, size_t graphs)>;

  GraphDoctor(const Store& store, const GraphLibrary& library) : store_(store), library_(library) {}

  std::vector<Finding> FindingsOf(const GraphSource& source) const;

  // What `Diagnose` gives, with the graphs' findings added, or put in place of vaguer ones.
  std::vector<Finding> DiagnoseAll(const std::vector<LogRoot>& roots,
                                   const OnProgress& on_progress = nullptr) const;

 private:
  // What depends on the graph, its traces and its placement logs alone.
  struct Examination {
    std::vector<Finding> findings;
    std::optional<Finding> unless_values_are_logged;
    std::vector<std::string> summary_tags;
    bool is_distributed = false;
    bool lacks_trace = false;
  };

  Examination Examine(const GraphSource& source) const;
  Examination ExamineAnew(const GraphSource& source, const IndexedGraph& graph) const;
  std::vector<Finding> Conclude(const GraphSource& source, Examination examination) const;
  bool JobHasValues(const Run& run, const Examination& examination) const;

  const Store& store_;
  const GraphLibrary& library_;
  mutable RecentCache<Examination> examinations_{20'000};
};

}  // namespace tensorglass
