#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tensorglass {

struct NodeInput {
  static constexpr int kControl = -1;

  std::string node;
  int slot = 0;  // The output of `node` that is taken, or kControl.
};

struct Attribute {
  std::string name;
  std::string text;  // For people to read. Long values are cut short.
};

struct Node {
  std::string name;
  std::string op;
  std::vector<NodeInput> inputs;  // They may name nodes that do not exist.
  std::string device;             // A request in a user's graph, a fact in a partition graph.
  std::vector<std::string> colocated_with;
  std::vector<std::string> output_shapes;  // Empty where unknown.
  std::vector<Attribute> attributes;       // By name.
  uint64_t attribute_hash = 0;             // Over their whole values, less the runtime's own `_` attributes.
  std::string resource_name;               // Nodes that give the same one share one table or variable.
  std::string constant_text;               // A constant's value, if that is one string.

  // For a node of a function's body: the node that calls the function. Such a call also lists the function's
  // results as inputs, after its `own_inputs` real ones.
  std::string caller;
  std::string body;  // The scope of that body. A call may have several, such as its branches.
  size_t own_inputs = SIZE_MAX;
};

// All names are valid UTF-8. Nodes are in no particular order, and may form cycles.
struct Graph {
  enum class Dialect { kTensorFlow, kKeras, kPyTorch };

  Dialect dialect = Dialect::kTensorFlow;
  std::vector<Node> nodes;
  std::vector<Node> partition_nodes;  // As the runtime placed them, where the graph came with that.
  bool names_init_op = false;         // A SavedModel's loader runs that op.
  bool is_cut_short = false;          // Some calls were left closed, to keep the graph within bounds.
};

}  // namespace tensorglass
