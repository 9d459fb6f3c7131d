// Decides which of a recorded step's tensors share a node, and what the nodes are called.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/graph/indexed_graph.h"
#include "model/dump.h"

namespace tensorglass {

// Beyond this a picture takes too long to arrive.
inline constexpr size_t kMostStepNodes = 50'000;
// An op that ran more often than this is a loop's, and gets one node for all its executions.
inline constexpr uint32_t kMostUnrolled = 8;

struct TensorRange {
  TensorId begin = 0;
  TensorId end = 0;

  size_t size() const { return end - begin; }
  bool Holds(TensorId tensor) const { return tensor >= begin && tensor < end; }
};

// The whole step, unless it has too many different ops. Then it is a stretch that holds `around`.
TensorRange ChooseDrawnRange(const DumpIndex& index, const DumpedStep& step, TensorId around);

struct StepNodes {
  std::vector<NodeIndex> node_of;    // For each tensor of the range.
  std::vector<TensorId> executions;  // The first tensor of each, in order.
  std::vector<uint32_t> op_of;       // For each node. Nodes are in the order in which they first ran.
  std::vector<uint32_t> runs;        // For each node, how many executions it stands for.
};

StepNodes GroupIntoNodes(const DumpIndex& index, TensorRange range);

// A distinct name for each. It is the op's own, but for a number where that is shared, and for a scope
// "backward" or "update" where the op would else be folded up with the forward pass.
std::vector<std::string> NameNodes(std::span<const DumpedOp* const> ops);

}  // namespace tensorglass
