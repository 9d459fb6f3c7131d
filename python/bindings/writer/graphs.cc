#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings/writer/calls.h"
#include "formats/graph_encoder.h"

namespace nb = nanobind;

namespace tensorglass::python {
namespace {

// The named tuples of _graphs/nodes.py.
using OutputRow = std::tuple<std::optional<std::vector<int64_t>>, int32_t, int64_t>;
using ExecutionRow = std::tuple<std::string, int64_t, int64_t, int64_t>;
using NodeRow = std::tuple<std::string, std::string, std::vector<std::string>, std::vector<OutputRow>,
                           std::vector<std::pair<std::string, std::string>>, std::vector<ExecutionRow>>;

DescribedOp ToOp(const NodeRow& row) {
  const auto& [name, type, inputs, outputs, attributes, executions] = row;
  DescribedOp op{.name = name, .op = type, .inputs = inputs};
  for (const auto& [shape, dtype, bytes] : outputs) op.outputs.push_back({shape, dtype, bytes});
  for (const auto& [key, text] : attributes) op.attributes.push_back({key, text});
  for (const auto& [device, start, micros, bytes] : executions)
    op.executions.push_back({device, start, micros, bytes});
  return op;
}

template <auto Encode>
nb::bytes EncodeRows(const std::vector<NodeRow>& rows) {
  std::vector<DescribedOp> ops;
  ops.reserve(rows.size());
  for (const NodeRow& row : rows) ops.push_back(ToOp(row));
  const std::string message = Encode(ops);
  return nb::bytes(message.data(), message.size());
}

}  // namespace

void BindGraphs(nb::module_& module) {
  module.def("encode_graph_def", &EncodeRows<EncodeGraphDef>);
  module.def("encode_run_metadata", &EncodeRows<EncodeRunMetadata>);
}

}  // namespace tensorglass::python
