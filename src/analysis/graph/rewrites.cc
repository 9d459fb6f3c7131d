#include "analysis/graph/rewrites.h"

#include <algorithm>
#include <ranges>

#include "analysis/graph/ops.h"
#include "analysis/graph/runtime_names.h"

namespace tensorglass {
namespace {

class Explainer {
 public:
  Explainer(const MatchedStep& step, const StepValues& values, std::vector<Outcome>& outcomes)
      : step_(step),
        graph_(step.graph()),
        values_(values),
        outcomes_(outcomes),
        absorbed_by_(graph_.size()) {}

  void Explain() {
    FindAbsorbers();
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

  void FindAbsorbers() {
    for (const RuntimeOp& op : step_.ops()) {
      if (!op.ran() && !op.is_in_partition) continue;
      if (op.op == "_XlaRun") compiled_clusters_.push_back(&op);
      if (op.node == kNoNode) {
        const NodeIndex replaced = runtime_names::ReplacedNode(graph_, op.name);
        if (replaced != kNoNode && !step_.Ran(replaced)) absorbed_by_[replaced] = {&op, replaced};
        continue;
      }
      const bool absorbs =
          ops::IsConstant(op.op) || ops::Mentions(op.op, {"Fused", "WithBias", "Composition"});
      if (absorbs && op.op != graph_[op.node].op) absorbed_by_[op.node] = {&op, op.node};
    }
  }

  Outcome ExplainNode(NodeIndex index) {
    const Node& node = graph_[index];
    const std::span<const RuntimeOp* const> twins = values_.TwinsOf(index);
    if (absorbed_by_[index].op == nullptr) {
      const bool is_plain_value = !values_.IsConstant(index) && !ops::IsPassThrough(node.op);
      if (!twins.empty() && is_plain_value) return MergedInto(node, twins);
      absorbed_by_[index] = AbsorberOfConsumers(index);
    }
    const Absorber& absorber = absorbed_by_[index];
    if (absorber.op != nullptr && ops::IsConstant(absorber.op->op)) {
      return {Status::kOptimized, Rewrite::kFolded, absorber.op};
    }
    if (ops::IsConstant(node.op) && !twins.empty()) {
      // Equal constants lie on many devices, so which of them took its place says nothing of its own.
      return {Status::kOptimized, Rewrite::kMerged, twins.front()};
    }
    if (values_.IsConstant(index)) return {Status::kOptimized, Rewrite::kFolded};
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

  Outcome MergedInto(const Node& node, std::span<const RuntimeOp* const> twins) const {
    const bool is_certain = twins.size() == 1 && graph_[twins[0]->node].colocated_with == node.colocated_with;
    return {Status::kOptimized, Rewrite::kMerged, twins[0], is_certain};
  }

  // A constant is folded into another constant; anything else is fused into an op that computes.
  Absorber AbsorberOfConsumers(NodeIndex node) const {
    for (const Edge& edge : graph_.OutputsOf(node)) {
      const Absorber& absorber = absorbed_by_[edge.to];
      if (edge.is_control() || absorber.op == nullptr) continue;
      if (ops::IsConstant(absorber.op->op) == values_.IsConstant(node)) return absorber;
    }
    return {};
  }

  const MatchedStep& step_;
  const IndexedGraph& graph_;
  const StepValues& values_;
  std::vector<Outcome>& outcomes_;
  std::vector<Absorber> absorbed_by_;
  std::vector<const RuntimeOp*> compiled_clusters_;
};

}  // namespace

void ExplainRewrites(const MatchedStep& step, const StepValues& values, std::vector<Outcome>& outcomes) {
  Explainer(step, values, outcomes).Explain();
}

}  // namespace tensorglass
