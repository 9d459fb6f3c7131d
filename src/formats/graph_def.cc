#include "formats/graph_def.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "base/working_memory.h"
#include "formats/function_calls.h"
#include "formats/graph_limits.h"
#include "formats/wire.h"

namespace tensorglass {
namespace {

Function DecodeFunction(std::string_view message, std::string_view signature) {
  Function function;
  for (const std::string_view argument : wire::BytesFields(signature, 2)) {
    function.arguments.push_back(EscapeInvalidUtf8(wire::BytesField(argument, 1)));
  }
  for (const std::string_view node : wire::BytesFields(message, 3))
    function.body.push_back(DecodeNodeDef(node));
  for (const std::string_view entry : wire::BytesFields(message, 4)) {
    function.results.push_back(ParseNodeInput(wire::BytesField(entry, 2)));
  }
  for (const std::string_view entry : wire::BytesFields(message, 6)) {
    function.results.push_back({EscapeInvalidUtf8(wire::BytesField(entry, 2)), NodeInput::kControl});
  }
  std::ranges::sort(function.results, {},
                    [](const NodeInput& result) { return std::tie(result.node, result.slot); });
  return function;
}

FunctionLibrary DecodeLibrary(std::string_view message) {
  FunctionLibrary library;
  for (const std::string_view function : wire::BytesFields(message, 1)) {
    const std::string_view signature = wire::BytesField(function, 1);
    library[EscapeInvalidUtf8(wire::BytesField(signature, 1))] = DecodeFunction(function, signature);
  }
  return library;
}

bool IsPyTorchOp(const Node& node) {
  return node.op.starts_with("aten::") || node.op.starts_with("prim::") || node.op.starts_with("torch::") ||
         node.op == "IO Node";
}

// Much that is no graph still parses as protobuf, but then its nodes lack names or ops.
Result<Graph> ReadGraphDef(std::string_view message) {
  const std::string_view library = wire::BytesField(message, 2);
  uint64_t bytes = message.size() + MemoryForNodes(message, 1);
  for (const std::string_view function : wire::BytesFields(library, 1)) bytes += MemoryForNodes(function, 3);
  if (const Result<void> fits = CheckFits(bytes); !fits) return Failure(fits.error());
  std::vector<NodeDef> defs;
  for (const std::string_view node : wire::BytesFields(message, 1)) {
    defs.push_back(DecodeNodeDef(node));
    if (defs.back().node.name.empty() || defs.back().node.op.empty())
      return Failure("a node has no name or no op");
  }
  if (defs.empty()) return Failure("it has no nodes");
  Graph graph = ExpandCalls(std::move(defs), DecodeLibrary(library), MostCopiedBytes(message.size()));
  if (const Result<void> counted = CheckDeviceCount(graph.nodes); !counted) return Failure(counted.error());
  if (std::ranges::any_of(graph.nodes, IsPyTorchOp)) graph.dialect = Graph::Dialect::kPyTorch;
  return graph;
}

bool NamesInitOp(std::string_view meta_graph) {
  const auto has_key = [&](uint32_t map, std::string_view key) {
    return std::ranges::any_of(wire::BytesFields(meta_graph, map),
                               [&](std::string_view entry) { return wire::BytesField(entry, 1) == key; });
  };
  constexpr uint32_t kCollections = 4;
  constexpr uint32_t kSignatures = 5;
  return has_key(kCollections, "saved_model_main_op") || has_key(kCollections, "legacy_init_op") ||
         has_key(kSignatures, "__saved_model_init_op");
}

}  // namespace

Result<Graph> DecodeGraphDef(std::string_view message) {
  return wire::Guarded([&] { return ReadGraphDef(message); });
}

Result<Graph> DecodeMetaGraphDef(std::string_view message) {
  return wire::Guarded([&] { return ReadGraphDef(wire::BytesField(message, 2)); });
}

Result<Graph> DecodeSavedModel(std::string_view message) {
  return wire::Guarded([&]() -> Result<Graph> {
    const std::vector<std::string_view> meta_graphs = wire::BytesFields(message, 2);
    if (meta_graphs.empty()) return Failure("it has no meta graph");
    Result<Graph> graph = DecodeMetaGraphDef(meta_graphs.front());
    if (graph) graph->names_init_op = NamesInitOp(meta_graphs.front());
    return graph;
  });
}

}  // namespace tensorglass
