// The graph of one step of a dump, made from its executions and their inputs. So it needs no logged graph,
// and has whatever ran, such as an eager backward pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/graph/indexed_graph.h"
#include "analysis/graph/report.h"
#include "analysis/graph/step_nodes.h"
#include "model/dump.h"

namespace tensorglass {

// The op of a node that stands for an input of which only the name is known.
inline constexpr std::string_view kUnrecordedOp = "(not recorded)";

// Immutable.
struct StepGraph {
  std::shared_ptr<const Dump> dump;
  size_t step_index = 0;
  TensorRange range;  // What is drawn of the step.

  std::unique_ptr<const IndexedGraph> graph;
  std::vector<NodeIndex> node_of;                   // For each tensor of the range.
  std::unordered_map<TensorId, NodeIndex> earlier;  // The inputs from before it, which get nodes too.
  std::vector<uint32_t> runs;                       // For each node, its executions within the range.

  const DumpedStep& step() const { return dump->index().steps[step_index]; }

  // kNoNode for a tensor that is not drawn.
  NodeIndex NodeOf(TensorId tensor) const;

  template <class Visit>
  void ForEachTensor(const Visit& visit) const {
    for (const auto& [tensor, node] : earlier) visit(tensor, node);
    for (TensorId tensor = range.begin; tensor < range.end; ++tensor) visit(tensor, NodeOf(tensor));
  }

  // Changes when the nodes may have.
  std::string Version() const;
};

StepGraph BuildStepGraph(std::shared_ptr<const Dump> dump, size_t step_index, TensorRange range);

// A dump knows where its ops ran, but not what they cost.
GraphReport ReportOn(const StepGraph& step);

}  // namespace tensorglass
