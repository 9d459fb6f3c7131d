#include "analysis/graph/step_values.h"

#include <algorithm>

#include "analysis/graph/ops.h"
#include "base/hash.h"
#include "base/text.h"

namespace tensorglass {
namespace {

// Twins get one number.
std::vector<uint64_t> NumberValues(const IndexedGraph& graph) {
  std::vector<uint64_t> numbers(graph.size());
  for (NodeIndex node = 0; node < graph.size(); ++node) numbers[node] = CombineHashes(1, node);
  for (const NodeIndex index : graph.in_order()) {
    const Node& node = graph[index];
    const NodeIndex first = graph.FirstInputOf(index);
    if (ops::IsStateful(node.op) || (first == kNoNode && !ops::IsConstant(node.op))) continue;
    if (ops::IsPassThrough(node.op) && node.inputs[0].slot == 0) {
      numbers[index] = numbers[first];
      continue;
    }
    uint64_t number = CombineHashes(StringHash()(node.op), StringHash()(node.device));
    number = CombineHashes(number, node.attribute_hash);
    for (const Edge& edge : graph.InputsOf(index)) {
      if (!edge.is_control()) number = CombineHashes(CombineHashes(number, numbers[edge.from]), edge.slot);
    }
    numbers[index] = number;
  }
  return numbers;
}

std::vector<bool> FindConstants(const MatchedStep& step) {
  const IndexedGraph& graph = step.graph();
  std::vector<bool> is_constant(graph.size());
  for (const NodeIndex node : graph.in_order()) {
    const std::string& op = graph[node].op;
    if (step.Ran(node)) {
      is_constant[node] = ops::IsConstant(op) || ops::IsConstant(step.OpOf(node)->op);
    } else if (ops::IsConstant(op) || ops::ReadsShapeOnly(op)) {
      is_constant[node] = true;
    } else if (!ops::IsStateful(op) && graph.FirstInputOf(node) != kNoNode) {
      is_constant[node] = std::ranges::all_of(graph.InputsOf(node), [&](const Edge& edge) {
        return edge.is_control() || is_constant[edge.from];
      });
    }
  }
  return is_constant;
}

}  // namespace

StepValues::StepValues(const MatchedStep& step)
    : numbers_(NumberValues(step.graph())), is_constant_(FindConstants(step)) {
  for (const RuntimeOp& op : step.ops()) {
    if (op.ran() && op.node != kNoNode && !ops::IsPassThrough(step.graph()[op.node].op)) {
      ops_by_number_[numbers_[op.node]].push_back(&op);
    }
  }
}

std::span<const RuntimeOp* const> StepValues::TwinsOf(NodeIndex node) const {
  const auto twins = ops_by_number_.find(numbers_[node]);
  if (twins == ops_by_number_.end()) return {};
  return twins->second;
}

}  // namespace tensorglass
