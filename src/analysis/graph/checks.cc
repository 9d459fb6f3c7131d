#include "analysis/graph/checks.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/graph/ops.h"

namespace tensorglass {
namespace {

// For each node, the static table whose handle it gives out, or kNoNode.
std::vector<NodeIndex> TraceTableHandles(const IndexedGraph& graph) {
  std::vector<NodeIndex> tables(graph.size(), kNoNode);
  for (const NodeIndex node : graph.in_order()) {
    const std::string& op = graph[node].op;
    const NodeIndex input = graph.FirstInputOf(node);
    if (ops::IsStaticTable(op)) {
      tables[node] = node;
    } else if (input != kNoNode && (ops::IsPassThrough(op) || ops::IsEnter(op) || ops::IsSwitch(op))) {
      tables[node] = tables[input];
    }
  }
  return tables;
}

// The group that runs a filling op, such as init_all_tables, or else the op itself.
std::string_view InitializerOf(const IndexedGraph& graph, NodeIndex fill) {
  for (const Edge& edge : graph.OutputsOf(fill)) {
    if (graph[edge.to].op == "NoOp") return graph[edge.to].name;
  }
  return graph[fill].name;
}

}  // namespace

std::vector<std::string_view> FindSummaryOps(const IndexedGraph& graph) {
  std::vector<std::string_view> names;
  for (const Node& node : graph.logged().nodes) {
    if (ops::MakesSummary(node.op)) names.push_back(node.name);
  }
  return names;
}

std::vector<std::string> FindSummaryTags(const IndexedGraph& graph) {
  std::vector<std::string> tags;
  for (NodeIndex node = 0; node < graph.size(); ++node) {
    if (!ops::MakesSummary(graph[node].op)) continue;
    for (const Edge& edge : graph.InputsOf(node)) {
      if (!graph[edge.from].constant_text.empty()) tags.push_back(graph[edge.from].constant_text);
    }
  }
  return tags;
}

TableUse FindTableUse(const IndexedGraph& graph) {
  const std::vector<NodeIndex> handles = TraceTableHandles(graph);
  const auto resource_of = [&](NodeIndex table) -> std::string_view {
    return graph[table].resource_name.empty() ? graph[table].name : graph[table].resource_name;
  };
  std::set<NodeIndex> read;
  std::map<std::string_view, NodeIndex> fill_of_resource;
  for (NodeIndex node = 0; node < graph.size(); ++node) {
    const NodeIndex input = graph.FirstInputOf(node);
    if (input == kNoNode || handles[input] == kNoNode) continue;
    if (ops::ReadsTable(graph[node].op)) read.insert(handles[input]);
    if (ops::FillsTable(graph[node].op)) fill_of_resource.emplace(resource_of(handles[input]), node);
  }

  TableUse use;
  std::set<std::string_view> initializers;
  for (const NodeIndex table : read) {
    const auto fill = fill_of_resource.find(resource_of(table));
    (fill == fill_of_resource.end() ? use.unfilled : use.filled).push_back(graph[table].name);
    if (fill != fill_of_resource.end()) initializers.insert(InitializerOf(graph, fill->second));
  }
  use.initializers.assign(initializers.begin(), initializers.end());
  return use;
}

std::vector<NodeIndex> FindUnrecordedWork(const IndexedGraph& graph, const std::vector<Outcome>& outcomes) {
  std::vector<NodeIndex> nodes;
  for (const NodeIndex node : graph.in_order()) {
    // The body of a call that ran as one op is recorded, as that op.
    const bool is_missing = outcomes[node].status == Status::kUnrecorded && outcomes[node].done_by == nullptr;
    if (is_missing && ops::Computes(graph[node].op)) nodes.push_back(node);
  }
  return nodes;
}

}  // namespace tensorglass
