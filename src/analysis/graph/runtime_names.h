// A trace describes the graph after TensorFlow has inlined, optimised and partitioned it. These lead from the
// names that it makes up back to the logged nodes. Each gives kNoNode, or nothing, for any other name.
#pragma once

#include <optional>
#include <string_view>

#include "analysis/graph/indexed_graph.h"

namespace tensorglass::runtime_names {

// The node itself, also where inlining has numbered its body: "loop/body/_9/add".
NodeIndex SameNode(const IndexedGraph& graph, std::string_view name);

// "_arg_x_0_0" and "_recv_x_0" stand for a value that was fed in place of the node `x`.
NodeIndex FedNode(const IndexedGraph& graph, std::string_view name);

// "_retval_loss_0_0" delivers the value of `loss`.
NodeIndex FetchedNode(const IndexedGraph& graph, std::string_view name);

// "sum/ArithmeticOptimizer/AddOpsRewrite_abcd" replaces "sum/abcd", and "a/unary_ops_composition" replaces
// "a".
NodeIndex ReplacedNode(const IndexedGraph& graph, std::string_view name);

// "a/_7" and "a_S21" may be copies of `a` from another device or process.
std::optional<std::string_view> WithoutTransferSuffix(std::string_view name);

}  // namespace tensorglass::runtime_names
