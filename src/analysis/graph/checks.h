// What can be wrong with a graph or a trace. The names point into the graph.
#pragma once

#include <string_view>
#include <vector>

#include "analysis/graph/indexed_graph.h"
#include "analysis/graph/outcome.h"

namespace tensorglass {

std::vector<std::string_view> FindSummaryOps(const IndexedGraph& graph);

// What the tags of their values start with.
std::vector<std::string> FindSummaryTags(const IndexedGraph& graph);

// Of the tables that are looked up, and that cannot be until they are filled.
struct TableUse {
  std::vector<std::string_view> unfilled;
  std::vector<std::string_view> filled;
  std::vector<std::string_view> initializers;  // The ops to run, to fill those.
};

TableUse FindTableUse(const IndexedGraph& graph);

// The nodes that must have computed something in the step, and have no record.
std::vector<NodeIndex> FindUnrecordedWork(const IndexedGraph& graph, const std::vector<Outcome>& outcomes);

}  // namespace tensorglass
