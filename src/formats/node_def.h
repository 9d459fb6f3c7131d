// TensorFlow's NodeDef. Debug information and full types are ignored. Malformed input throws
// protozero::exception.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/graph.h"

namespace tensorglass {

struct FunctionReference {
  std::string attribute;
  std::string function;
};

struct NodeDef {
  Node node;
  std::vector<FunctionReference> functions;  // Those that its attributes name.
  size_t captured_inputs = 0;                // How many of its inputs a dataset hands on to its function.
};

NodeDef DecodeNodeDef(std::string_view message);

// About what the nodes in that field of a message take while they are decoded and indexed.
uint64_t MemoryForNodes(std::string_view message, uint32_t field);

// The nodes of some GraphDefs, taken together. Fails if they are past a limit.
Result<std::vector<Node>> DecodePartitionGraphs(const std::vector<std::string_view>& graph_defs);

Result<void> CheckDeviceCount(const std::vector<Node>& nodes);

// "a/b", "a/b:2" or "^a/b"; and in a function's body, "a/b:out:1".
NodeInput ParseNodeInput(std::string_view text);

}  // namespace tensorglass
