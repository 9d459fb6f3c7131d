// A graph and its report as the page takes them. docs/api.md gives the keys.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/graph/indexed_graph.h"
#include "analysis/graph/report.h"

namespace tensorglass {

nlohmann::json StructureColumns(const IndexedGraph& graph);
nlohmann::json AnalysisColumns(const IndexedGraph& graph, const GraphReport& report);

}  // namespace tensorglass
