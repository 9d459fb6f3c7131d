#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/graph/graph_source.h"
#include "analysis/graph/indexed_graph.h"
#include "analysis/graph/logged_items.h"
#include "analysis/graph/placement_logs.h"
#include "analysis/graph/report.h"
#include "analysis/graph/step_graph.h"
#include "analysis/graph/trace_index.h"
#include "base/recent_cache.h"
#include "store/store.h"

namespace tensorglass {

using SharedGraph = std::shared_ptr<const IndexedGraph>;

// The traces in a graph's run.
struct OwnTraces {
  std::vector<TraceSource> usable;
  std::vector<TraceSource> damaged;
  std::vector<TraceSource> of_earlier_model;
};

// The graphs in a store, which are read from their files only when asked for. Thread-safe.
class GraphLibrary {
 public:
  GraphLibrary(const Store& store, std::optional<std::string> placement_log);

  // By run, each run's default first, and then the files.
  std::vector<GraphSource> List() const;
  bool HasAny() const;

  // A failure is a clause that says why.
  Result<SharedGraph> Load(const GraphSource& source) const;
  std::shared_ptr<const StepGraph> LoadStep(const std::shared_ptr<const Dump>& dump, size_t step_index,
                                            TensorRange range) const;

  // Oldest first: the run's own, then those of its job mates.
  std::vector<TraceSource> TracesOf(const GraphSource& source) const;
  OwnTraces OwnTracesOf(const GraphSource& source) const;

  // Averages each worker's traces, and adds the workers up. `on_trace` is told how many are done.
  Result<GraphReport> Analyze(const GraphSource& source, const IndexedGraph& graph,
                              std::span<const TraceSource> traces,
                              const std::function<void(size_t)>& on_trace = nullptr) const;

  const PlacementLogs& placement_logs() const { return placement_logs_; }

 private:
  std::vector<TraceSource> LoggedTracesOf(const GraphSource& source) const;
  bool IsOfEarlierModel(const Blob* traced, const GraphSource& source) const;
  std::optional<GraphSource> OwnGraphOf(const SharedRun& run) const;
  std::optional<GraphSource> BorrowGraph(const SharedRun& run, const std::vector<SharedRun>& runs) const;
  void AddSummaryGraphs(const SharedRun& run, std::vector<GraphSource>& out) const;
  void AddFiles(const std::vector<SharedRun>& runs, std::vector<GraphSource>& out) const;
  bool HoldsGraph(const GraphFile& file) const;
  size_t CountFunctions(const Blob& blob) const;

  const Store& store_;
  TraceIndex traces_;
  PlacementLogs placement_logs_;
  mutable RecentCache<IndexedGraph> graphs_{4};
  mutable RecentCache<StepGraph> steps_{2};
  mutable RecentCache<bool> holds_graph_{100'000};
  mutable RecentCache<size_t> function_counts_{100'000};
  mutable RecentCache<bool> holds_same_model_{100'000};
};

}  // namespace tensorglass
