#include "analysis/graph/step_graph.h"

#include <bit>
#include <deque>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/hash.h"
#include "base/text.h"

namespace tensorglass {
namespace {

// A shape may cost a read of a file.
constexpr size_t kMostShapesRead = 5000;

std::string DescribeSizes(const std::vector<int64_t>& shape) {
  std::string text;
  for (const int64_t size : shape)
    text += (text.empty() ? "" : "×") + (size < 0 ? "?" : std::to_string(size));
  return text.empty() ? "scalar" : text;
}

NodeInput SplitTensorName(const std::string& name) {
  const size_t colon = name.rfind(':');
  if (colon == std::string::npos) return {name};
  const std::optional<uint16_t> slot = ParseNumber<uint16_t>(std::string_view(name).substr(colon + 1));
  return slot ? NodeInput{name.substr(0, colon), *slot} : NodeInput{name};
}

class Builder {
 public:
  explicit Builder(StepGraph& step) : step_(step), index_(step.dump->index()) {}

  void Build() {
    StepNodes nodes = GroupIntoNodes(index_, step_.range);
    step_.node_of = std::move(nodes.node_of);
    step_.runs = std::move(nodes.runs);
    for (const uint32_t op : nodes.op_of) {
      const auto [named, is_new] = by_name_.try_emplace(index_.ops[op].name, ops_.size());
      if (!is_new) named->second = kNoNode;
      ops_.push_back(&index_.ops[op]);
    }
    for (const TensorId execution : nodes.executions) {
      for (const OpInput& input : step_.dump->Inputs(execution)) Connect(input, step_.NodeOf(execution));
    }
    step_.runs.resize(ops_.size());
    step_.graph = std::make_unique<const IndexedGraph>(MakeGraph());
  }

 private:
  void Connect(const OpInput& input, NodeIndex consumer) {
    if (input.tensor) {
      AddEdge({NodeOfRecorded(*input.tensor), consumer, index_.tensors[*input.tensor].slot});
    } else if (const NodeInput named = SplitTensorName(input.name); !named.node.empty()) {
      AddEdge({NodeOfUnrecorded(named.node), consumer, named.slot});
    }
  }

  // A loop takes the same edges again and again.
  void AddEdge(const Edge& edge) {
    if (known_edges_.emplace(edge.from, edge.to, edge.slot).second) edges_.push_back(edge);
  }

  NodeIndex NodeOfRecorded(TensorId tensor) {
    if (step_.range.Holds(tensor)) return step_.NodeOf(tensor);
    const uint32_t op = index_.tensors[tensor].op;
    const auto [known, is_new] = earlier_ops_.try_emplace(op, ops_.size());
    if (is_new) {
      DumpedOp& stand_in = stand_ins_.emplace_back(index_.ops[op]);
      stand_in.name += " (earlier)";
      ops_.push_back(&stand_in);
    }
    step_.earlier.emplace(tensor, known->second);
    return known->second;
  }

  // The output that was taken may be missing from a node that has others.
  NodeIndex NodeOfUnrecorded(const std::string& name) {
    NodeIndex& node = by_name_.try_emplace(name, kNoNode).first->second;
    if (node == kNoNode) {
      node = static_cast<NodeIndex>(ops_.size());
      ops_.push_back(&stand_ins_.emplace_back(DumpedOp{.name = name, .type = std::string(kUnrecordedOp)}));
    }
    return node;
  }

  Graph MakeGraph() const {
    Graph graph;
    graph.nodes.reserve(ops_.size());
    for (std::string& name : NameNodes(ops_)) {
      graph.nodes.push_back({.name = std::move(name), .op = ops_[graph.nodes.size()]->type});
    }
    for (const Edge& edge : edges_)
      graph.nodes[edge.to].inputs.push_back({graph.nodes[edge.from].name, edge.slot});
    if (graph.nodes.size() <= kMostShapesRead) AddShapes(graph.nodes);
    return graph;
  }

  // Those of each node's first execution.
  void AddShapes(std::vector<Node>& nodes) const {
    std::set<std::pair<NodeIndex, size_t>> asked;
    step_.ForEachTensor([&](TensorId tensor, NodeIndex node) {
      const size_t slot = index_.tensors[tensor].slot;
      if (!asked.emplace(node, slot).second) return;
      const Result<TensorFacts> facts = step_.dump->Facts(tensor);
      if (!facts || !facts->shape) return;
      std::vector<std::string>& shapes = nodes[node].output_shapes;
      if (slot >= shapes.size()) shapes.resize(slot + 1);
      shapes[slot] = DescribeSizes(*facts->shape);
    });
  }

  StepGraph& step_;
  const DumpIndex& index_;
  std::vector<const DumpedOp*> ops_;  // For each node.
  std::deque<DumpedOp> stand_ins_;
  std::unordered_map<std::string, NodeIndex> by_name_;  // kNoNode for a name that several share.
  std::unordered_map<uint32_t, NodeIndex> earlier_ops_;
  std::vector<Edge> edges_;
  std::set<std::tuple<NodeIndex, NodeIndex, int>> known_edges_;
};

}  // namespace

NodeIndex StepGraph::NodeOf(TensorId tensor) const {
  if (range.Holds(tensor)) return node_of[tensor - range.begin];
  const auto found = earlier.find(tensor);
  return found == earlier.end() ? kNoNode : found->second;
}

std::string StepGraph::Version() const {
  uint64_t hash =
      CombineHashes(static_cast<uint64_t>(step().number), std::bit_cast<uint64_t>(step().wall_time));
  for (const uint64_t part : {range.begin, range.end, step().end, graph->size()})
    hash = CombineHashes(hash, part);
  return fmt::format("{:x}", hash);
}

StepGraph BuildStepGraph(std::shared_ptr<const Dump> dump, size_t step_index, TensorRange range) {
  StepGraph step{.dump = std::move(dump), .step_index = step_index, .range = range};
  Builder(step).Build();
  return step;
}

GraphReport ReportOn(const StepGraph& step) {
  const DumpIndex& index = step.dump->index();
  GraphReport report;
  report.nodes.resize(step.graph->size());
  report.scopes.resize(step.graph->scope_tree().scopes().size());
  step.ForEachTensor([&](TensorId tensor, NodeIndex node) {
    const std::string& name = index.ops[index.tensors[tensor].op].device;
    Placement& placement = report.nodes[node].placement;
    if (name.empty() || placement.is_known()) return;
    placement = {.device = report.DeviceNamed(name), .source = DeviceSource::kMeasured};
    DeviceReport& device = report.devices[placement.device];
    device.is_used = true;
    ++device.nodes;
    device.ops_run += step.runs[node];
  });

  const std::vector<Edge>& edges = step.graph->edges();
  for (size_t edge = 0; edge < edges.size(); ++edge) {
    const Placement& from = report.nodes[edges[edge].from].placement;
    const Placement& to = report.nodes[edges[edge].to].placement;
    if (from.is_known() && to.is_known() && from.device != to.device) report.crossing_edges.push_back(edge);
  }
  return report;
}

}  // namespace tensorglass
