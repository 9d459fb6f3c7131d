#pragma once

#include <span>
#include <string>

#include "analysis/graph/indexed_graph.h"
#include "analysis/graph/report.h"
#include "analysis/graph/trace_index.h"

namespace tensorglass::cli {

struct GraphAnswer {
  const IndexedGraph& graph;
  const GraphReport& report;
  std::span<const TraceSource> traces;
};

std::string GraphToJson(const GraphAnswer& answer);
std::string GraphToTables(const GraphAnswer& answer);

}  // namespace tensorglass::cli
