// A graph and its report as the page takes them. docs/api.md gives the keys.
#pragma once

#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "analysis/graph/indexed_graph.h"
#include "analysis/graph/report.h"
#include "analysis/graph/roles.h"

namespace tensorglass {

nlohmann::json StructureColumns(const IndexedGraph& graph, const std::vector<Role>& roles);
nlohmann::json AnalysisColumns(const IndexedGraph& graph, const GraphReport& report);

}  // namespace tensorglass
