#include "analysis/graph/indexed_graph.h"

#include <numeric>
#include <utility>

namespace tensorglass {

IndexedGraph::IndexedGraph(Graph graph) : graph_(std::move(graph)), scope_tree_(graph_.nodes) {
  by_name_.reserve(size());
  for (NodeIndex node = 0; node < size(); ++node) {
    by_name_.emplace(graph_.nodes[node].name, node);
    scope_of_node_.push_back(scope_tree_.Around(graph_.nodes[node].name));
  }
  ResolveInputs();
  GroupByProducer();
  Sort();
}

NodeIndex IndexedGraph::Find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? kNoNode : found->second;
}

std::span<const Edge> IndexedGraph::InputsOf(NodeIndex node) const {
  return {edges_.data() + first_input_[node], edges_.data() + first_input_[node + 1]};
}

std::span<const Edge> IndexedGraph::OutputsOf(NodeIndex node) const {
  return {edges_by_producer_.data() + first_output_[node],
          edges_by_producer_.data() + first_output_[node + 1]};
}

void IndexedGraph::ResolveInputs() {
  first_input_ = {0};
  callers_.assign(size(), kNoNode);
  first_producers_.assign(size(), kNoNode);
  for (NodeIndex node = 0; node < size(); ++node) {
    const Node& logged = graph_.nodes[node];
    if (!logged.caller.empty()) callers_[node] = Find(logged.caller);
    for (const NodeInput& input : logged.inputs) {
      const NodeIndex producer = Find(input.node);
      if (&input == logged.inputs.data() && input.slot != NodeInput::kControl)
        first_producers_[node] = producer;
      if (producer == kNoNode) {
        missing_inputs_.push_back({node, input.node});
      } else {
        edges_.push_back({producer, node, input.slot});
      }
    }
    first_input_.push_back(edges_.size());
  }
}

void IndexedGraph::GroupByProducer() {
  first_output_.assign(size() + 1, 0);
  for (const Edge& edge : edges_) ++first_output_[edge.from + 1];
  std::partial_sum(first_output_.begin(), first_output_.end(), first_output_.begin());
  std::vector<size_t> next = first_output_;
  edges_by_producer_.resize(edges_.size());
  for (const Edge& edge : edges_) edges_by_producer_[next[edge.from]++] = edge;
}

// A depth-first search that lists each node as it leaves it.
void IndexedGraph::Sort() {
  struct Visit {
    NodeIndex node;
    size_t next_input;
  };
  std::vector<bool> seen(size());
  std::vector<Visit> path;
  const auto enter = [&](NodeIndex node) {
    if (!seen[node]) path.push_back({node, first_input_[node]});
    seen[node] = true;
  };
  for (NodeIndex start = 0; start < size(); ++start) {
    enter(start);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.next_input < first_input_[visit.node + 1]) {
        enter(edges_[visit.next_input++].from);
      } else {
        in_order_.push_back(visit.node);
        path.pop_back();
      }
    }
  }
}

}  // namespace tensorglass
