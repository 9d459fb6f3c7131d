#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/graph/scope_tree.h"
#include "model/graph.h"

namespace tensorglass {

using NodeIndex = uint32_t;
inline constexpr NodeIndex kNoNode = UINT32_MAX;

struct Edge {
  NodeIndex from;
  NodeIndex to;
  int slot;  // The output of `from`, or NodeInput::kControl.

  bool is_control() const { return slot == NodeInput::kControl; }
};

struct MissingInput {
  NodeIndex node;
  std::string_view name;
};

// A graph with its names resolved. Immutable. Nothing here or in its users recurses along edges, since a
// graph can be one chain.
class IndexedGraph {
 public:
  explicit IndexedGraph(Graph graph);
  IndexedGraph(const IndexedGraph&) = delete;
  IndexedGraph& operator=(const IndexedGraph&) = delete;

  const Graph& logged() const { return graph_; }
  NodeIndex size() const { return static_cast<NodeIndex>(graph_.nodes.size()); }
  const Node& operator[](NodeIndex index) const { return graph_.nodes[index]; }

  // kNoNode if there is none.
  NodeIndex Find(std::string_view name) const;
  NodeIndex CallerOf(NodeIndex node) const { return callers_[node]; }
  NodeIndex FirstInputOf(NodeIndex node) const { return first_producers_[node]; }

  // By consumer, and in the order of its inputs.
  const std::vector<Edge>& edges() const { return edges_; }
  std::span<const Edge> InputsOf(NodeIndex node) const;
  std::span<const Edge> OutputsOf(NodeIndex node) const;
  const std::vector<MissingInput>& missing_inputs() const { return missing_inputs_; }

  // Each node after its inputs, except for the edges that close a cycle.
  const std::vector<NodeIndex>& in_order() const { return in_order_; }

  const ScopeTree& scope_tree() const { return scope_tree_; }
  ScopeIndex ScopeOf(NodeIndex node) const { return scope_of_node_[node]; }

 private:
  void ResolveInputs();
  void GroupByProducer();
  void Sort();

  const Graph graph_;
  const ScopeTree scope_tree_;
  std::unordered_map<std::string_view, NodeIndex> by_name_;
  std::vector<ScopeIndex> scope_of_node_;
  std::vector<NodeIndex> callers_;
  std::vector<NodeIndex> first_producers_;
  std::vector<Edge> edges_;
  std::vector<Edge> edges_by_producer_;
  std::vector<size_t> first_input_;  // These two have one more entry than there are nodes.
  std::vector<size_t> first_output_;
  std::vector<MissingInput> missing_inputs_;
  std::vector<NodeIndex> in_order_;
};

}  // namespace tensorglass
