// A dump's verdict, laid over the graph of one of its steps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/debug/root_cause.h"
#include "analysis/graph/step_graph.h"

namespace tensorglass {

// From the least grave. The numbers are those of the page's routes.
enum class Soundness : uint8_t { kNotMeasured, kFinite, kAllowed, kInherited, kOrigin };

struct NodeHealth {
  Soundness soundness = Soundness::kNotMeasured;  // The gravest of its tensors'.
  // The one to look at: that which was asked for, or else the first of the gravest.
  std::optional<TensorId> tensor;
};

struct StepHealth {
  std::vector<NodeHealth> nodes;
  NodeIndex focus = kNoNode;  // That of the tensor that was asked for, or else of the first at fault.
  // As far as it is drawn, from the origin on. Each is listed once, however often a loop passes it.
  std::vector<NodeIndex> path_nodes;
  std::vector<size_t> path_edges;
  std::optional<TensorId> origin;  // Of the path. It may lie in an earlier step.
};

std::optional<TensorId> FindFirstAtFault(const DumpedStep& step, const debug::Verdict& verdict);

// The path is that through `asked`, or if that is not at fault, through the step's first tensor that is.
StepHealth AssessStep(const StepGraph& step, const debug::Verdict& verdict, std::optional<TensorId> asked);

}  // namespace tensorglass
