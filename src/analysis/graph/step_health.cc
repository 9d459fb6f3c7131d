#include "analysis/graph/step_health.h"

#include <set>
#include <tuple>

namespace tensorglass {
namespace {

Soundness SoundnessOf(Flaws flaws, debug::Blame blame) {
  switch (blame) {
    case debug::Blame::kOrigin:
      return Soundness::kOrigin;
    case debug::Blame::kInherited:
      return Soundness::kInherited;
    case debug::Blame::kAllowed:
      return Soundness::kAllowed;
    case debug::Blame::kNone:
      break;
  }
  return flaws == flaws::kNotMeasured ? Soundness::kNotMeasured : Soundness::kFinite;
}

void AddPath(const StepGraph& step, const std::vector<TensorId>& path, StepHealth& health) {
  std::vector<bool> is_listed(step.graph->size());
  std::set<std::tuple<NodeIndex, NodeIndex, int>> hops;
  for (size_t at = 0; at < path.size(); ++at) {
    const NodeIndex node = step.NodeOf(path[at]);
    if (node == kNoNode) continue;
    if (!is_listed[node]) health.path_nodes.push_back(node);
    is_listed[node] = true;
    if (at + 1 < path.size())
      hops.emplace(node, step.NodeOf(path[at + 1]), step.dump->index().tensors[path[at]].slot);
  }
  const std::vector<Edge>& edges = step.graph->edges();
  for (size_t edge = 0; edge < edges.size(); ++edge) {
    if (hops.contains({edges[edge].from, edges[edge].to, edges[edge].slot}))
      health.path_edges.push_back(edge);
  }
}

}  // namespace

std::optional<TensorId> FindFirstAtFault(const DumpedStep& step, const debug::Verdict& verdict) {
  for (TensorId tensor = step.begin; tensor < step.end; ++tensor) {
    if (verdict.IsAtFault(tensor)) return tensor;
  }
  return std::nullopt;
}

StepHealth AssessStep(const StepGraph& step, const debug::Verdict& verdict, std::optional<TensorId> asked) {
  StepHealth health{.nodes = std::vector<NodeHealth>(step.graph->size())};
  step.ForEachTensor([&](TensorId tensor, NodeIndex index) {
    const Flaws flaws = step.dump->index().tensors[tensor].flaws;
    const Soundness soundness = SoundnessOf(flaws, verdict.blame[tensor]);
    NodeHealth& node = health.nodes[index];
    if (node.tensor && (soundness < node.soundness || (soundness == node.soundness && tensor > *node.tensor)))
      return;
    node.soundness = soundness;
    node.tensor = tensor;
  });

  // A link outlives the capture of a paused trainer, and may then name a tensor that is not there.
  if (asked && step.NodeOf(*asked) == kNoNode) asked.reset();
  const std::optional<TensorId> through =
      asked && verdict.IsAtFault(*asked) ? asked : FindFirstAtFault(step.step(), verdict);
  if (through) {
    const std::vector<TensorId> path = debug::PathThrough(*step.dump, verdict, *through);
    health.origin = path.front();
    health.focus = step.NodeOf(*through);
    AddPath(step, path, health);
  }
  if (asked) {
    health.focus = step.NodeOf(*asked);
    health.nodes[health.focus].tensor = asked;
  }
  return health;
}

}  // namespace tensorglass
