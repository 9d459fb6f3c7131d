#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "analysis/graph/indexed_graph.h"

namespace tensorglass {

// The numbers are those of the page's routes.
enum class Role : uint8_t { kModel, kOptimizer, kSaver, kInitializer, kSummary };
inline constexpr std::array<std::string_view, 5> kRoleNames = {"model", "optimizer", "saver", "initializer",
                                                               "summary"};

// Tells a model from the plumbing that TensorFlow builds around it. At least one node is the model's.
std::vector<Role> FindRoles(const IndexedGraph& graph);

}  // namespace tensorglass
