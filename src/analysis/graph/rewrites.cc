#include "analysis/graph/rewrites.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "analysis/graph/ops.h"
#include "analysis/graph/runtime_names.h"
#include "base/hash.h"
#include "base/text.h"

namespace tensorglass {
namespace {

// Nodes with one number compute the same value from the same inputs, and ask for the same place.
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

class Explainer {
 public:
  Explainer(const MatchedStep& step, std::vector<Outcome>& outcomes)
      : step_(step),
        graph_(step.graph()),
        outcomes_(outcomes),
        numbers_(NumberValues(graph_)),
        is_constant_(graph_.size()),
        absorbed_by_(graph_.size()) {}

  void Explain() {
    IndexOpsThatRan();
    FindConstants();
    for (const NodeIndex node : graph_.in_order() | std::views::reverse) {
      Outcome& outcome = outcomes_[node];
      if (outcome.status == Status::kOptimized && outcome.rewrite == Rewrite::kNone)
        outcome = ExplainNode(node);
    }
  }

 private:
  // An op that took over the work of the nodes before it.
  struct Absorber {
    const RuntimeOp* op = nullptr;
    NodeIndex in_place_of = kNoNode;
  };

  void IndexOpsThatRan() {
    for (const RuntimeOp& op : step_.ops()) {
      if (!op.ran()) continue;
      if (op.op == "_XlaRun") compiled_clusters_.push_back(&op);
      if (op.node == kNoNode) {
        const NodeIndex replaced = runtime_names::ReplacedNode(graph_, op.name);
        if (replaced != kNoNode && !step_.Ran(replaced)) absorbed_by_[replaced] = {&op, replaced};
        continue;
      }
      if (!ops::IsPassThrough(graph_[op.node].op)) twins_[numbers_[op.node]].push_back(&op);
      const bool absorbs =
          ops::IsConstant(op.op) || ops::Mentions(op.op, {"Fused", "WithBias", "Composition"});
      if (absorbs && op.op != graph_[op.node].op) absorbed_by_[op.node] = {&op, op.node};
    }
  }

  void FindConstants() {
    for (const NodeIndex node : graph_.in_order()) {
      const std::string& op = graph_[node].op;
      if (step_.Ran(node)) {
        is_constant_[node] = ops::IsConstant(op) || ops::IsConstant(step_.OpOf(node)->op);
      } else if (ops::IsConstant(op) || ops::ReadsShapeOnly(op)) {
        is_constant_[node] = true;
      } else if (!ops::IsStateful(op) && graph_.FirstInputOf(node) != kNoNode) {
        is_constant_[node] = std::ranges::all_of(graph_.InputsOf(node), [&](const Edge& edge) {
          return edge.is_control() || is_constant_[edge.from];
        });
      }
    }
  }

  Outcome ExplainNode(NodeIndex index) {
    const Node& node = graph_[index];
    if (absorbed_by_[index].op == nullptr) {
      if (const auto twin = twins_.find(numbers_[index]);
          twin != twins_.end() && !is_constant_[index] && !ops::IsPassThrough(node.op)) {
        return MergedInto(node, twin->second);
      }
      absorbed_by_[index] = AbsorberOfConsumers(index);
    }
    const Absorber& absorber = absorbed_by_[index];
    if (absorber.op != nullptr && ops::IsConstant(absorber.op->op)) {
      return {Status::kOptimized, Rewrite::kFolded, absorber.op};
    }
    if (ops::IsConstant(node.op) && twins_.contains(numbers_[index])) {
      // Equal constants lie on many devices, so which of them took its place says nothing of its own.
      return {Status::kOptimized, Rewrite::kMerged, twins_[numbers_[index]].front()};
    }
    if (is_constant_[index]) return {Status::kOptimized, Rewrite::kFolded};
    if (ops::Computes(node.op) && absorber.op != nullptr) {
      return {Status::kOptimized, Rewrite::kFused, absorber.op,
              node.device == graph_[absorber.in_place_of].device};
    }
    if (ops::Computes(node.op) && !compiled_clusters_.empty()) {
      return {Status::kOptimized, Rewrite::kFused,
              compiled_clusters_.size() == 1 ? compiled_clusters_[0] : nullptr};
    }
    return {Status::kOptimized, Rewrite::kRemoved};
  }

  Outcome MergedInto(const Node& node, const std::vector<const RuntimeOp*>& twins) const {
    const bool is_certain = twins.size() == 1 && graph_[twins[0]->node].colocated_with == node.colocated_with;
    return {Status::kOptimized, Rewrite::kMerged, twins[0], is_certain};
  }

  // A constant is folded into another constant; anything else is fused into an op that computes.
  Absorber AbsorberOfConsumers(NodeIndex node) const {
    for (const Edge& edge : graph_.OutputsOf(node)) {
      const Absorber& absorber = absorbed_by_[edge.to];
      if (edge.is_control() || absorber.op == nullptr) continue;
      if (ops::IsConstant(absorber.op->op) == is_constant_[node]) return absorber;
    }
    return {};
  }

  const MatchedStep& step_;
  const IndexedGraph& graph_;
  std::vector<Outcome>& outcomes_;
  const std::vector<uint64_t> numbers_;
  std::vector<bool> is_constant_;
  std::vector<Absorber> absorbed_by_;
  std::unordered_map<uint64_t, std::vector<const RuntimeOp*>> twins_;  // By value number.
  std::vector<const RuntimeOp*> compiled_clusters_;
};

}  // namespace

void ExplainRewrites(const MatchedStep& step, std::vector<Outcome>& outcomes) {
  Explainer(step, outcomes).Explain();
}

}  // namespace tensorglass
