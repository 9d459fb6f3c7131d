#include "formats/graph_encoder.h"

#include <map>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <protozero/pbf_writer.hpp>

namespace tensorglass {
namespace {

using protozero::pbf_writer;

// The version that PyTorch states.
constexpr int32_t kProducer = 22;

// Apart, since a nested writer would drop the empty message that a scalar's shape is.
std::string EncodeShape(const DescribedOp::Output& output) {
  std::string shape;
  pbf_writer writer(shape);
  if (!output.shape) {
    writer.add_bool(3, true);
    return shape;
  }
  for (const int64_t size : *output.shape) pbf_writer(writer, 2).add_int64(1, size);
  return shape;
}

void AddShapes(pbf_writer& node, const DescribedOp& op) {
  pbf_writer attribute(node, 5);
  attribute.add_string(1, "_output_shapes");
  pbf_writer value(attribute, 2);
  pbf_writer list(value, 1);
  for (const DescribedOp::Output& output : op.outputs) list.add_message(7, EncodeShape(output));
}

void AddNode(pbf_writer& graph, const DescribedOp& op) {
  pbf_writer node(graph, 1);
  node.add_string(1, op.name);
  node.add_string(2, op.op);
  for (const std::string& input : op.inputs) node.add_string(3, input);
  if (!op.outputs.empty()) AddShapes(node, op);
  for (const auto& [name, text] : op.attributes) {
    pbf_writer attribute(node, 5);
    attribute.add_string(1, name);
    pbf_writer(attribute, 2).add_string(2, text);
  }
}

void AddOutput(pbf_writer& record, int slot, const DescribedOp::Output& output) {
  pbf_writer message(record, 7);
  message.add_int32(1, slot);
  pbf_writer tensor(message, 3);
  tensor.add_enum(1, output.dtype);
  tensor.add_message(2, EncodeShape(output));
  pbf_writer(tensor, 4).add_int64(1, output.bytes);
}

void AddRecord(pbf_writer device, const DescribedOp& op, const DescribedOp::Execution& execution) {
  pbf_writer record(device, 2);
  record.add_string(1, op.name);
  record.add_int64(2, execution.start_micros);
  record.add_int64(4, execution.micros);
  record.add_int64(5, execution.micros);
  if (execution.allocated_bytes > 0) {
    pbf_writer memory(record, 6);
    memory.add_string(1, execution.device.find("CPU:") != std::string::npos ? "cpu" : "device");
    memory.add_int64(2, execution.allocated_bytes);
  }
  int slot = 0;
  for (const DescribedOp::Output& output : op.outputs) AddOutput(record, slot++, output);
  record.add_string(8, fmt::format("{} = {}({})", op.name, op.op, fmt::join(op.inputs, ", ")));
}

}  // namespace

std::string EncodeGraphDef(std::span<const DescribedOp> ops) {
  std::string bytes;
  pbf_writer graph(bytes);
  for (const DescribedOp& op : ops) AddNode(graph, op);
  pbf_writer(graph, 4).add_int32(1, kProducer);
  return bytes;
}

std::string EncodeRunMetadata(std::span<const DescribedOp> ops) {
  std::map<std::string_view, std::string> devices;
  for (const DescribedOp& op : ops) {
    for (const DescribedOp::Execution& execution : op.executions) {
      std::string& message = devices[execution.device];
      if (message.empty()) pbf_writer(message).add_string(1, execution.device);
      AddRecord(pbf_writer(message), op, execution);
    }
  }
  std::string bytes;
  {
    pbf_writer metadata(bytes);
    pbf_writer step_stats(metadata, 1);
    for (const auto& [name, message] : devices) step_stats.add_message(1, message);
  }
  return bytes;
}

}  // namespace tensorglass
