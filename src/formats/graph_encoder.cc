#include "formats/graph_encoder.h"

#include <functional>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <protozero/pbf_writer.hpp>

namespace tensorglass {
namespace {

using protozero::pbf_writer;

constexpr int32_t kFloat32 = 1;

std::string EncodeShape(const ExecutedOp& op) {
  std::string shape;
  pbf_writer writer(shape);
  for (const int64_t size : op.shape) pbf_writer(writer, 2).add_int64(1, size);
  return shape;
}

void AddNode(pbf_writer& graph, const ExecutedOp& op) {
  pbf_writer node(graph, 1);
  node.add_string(1, op.name);
  node.add_string(2, op.op);
  for (const std::string& input : op.inputs) node.add_string(3, input);
  pbf_writer attribute(node, 5);
  attribute.add_string(1, "_output_shapes");
  pbf_writer value(attribute, 2);
  pbf_writer(value, 1).add_message(7, EncodeShape(op));
}

void AddOutput(pbf_writer& record, const ExecutedOp& op) {
  pbf_writer output(record, 7);
  pbf_writer tensor(output, 3);
  tensor.add_enum(1, kFloat32);
  tensor.add_message(2, EncodeShape(op));
  const int64_t bytes =
      std::accumulate(op.shape.begin(), op.shape.end(), int64_t{sizeof(float)}, std::multiplies());
  pbf_writer(tensor, 4).add_int64(1, bytes);
}

void AddRecord(pbf_writer& device, const ExecutedOp& op) {
  pbf_writer record(device, 2);
  record.add_string(1, op.name);
  record.add_int64(2, op.start_micros);
  record.add_int64(4, op.micros);
  record.add_int64(5, op.micros);
  if (op.allocated_bytes > 0) {
    pbf_writer memory(record, 6);
    memory.add_string(1, "cpu");
    memory.add_int64(2, op.allocated_bytes);
  }
  AddOutput(record, op);
  record.add_string(8, fmt::format("{} = {}({})", op.name, op.op, fmt::join(op.inputs, ", ")));
}

}  // namespace

std::string EncodeGraphDef(std::span<const ExecutedOp> ops) {
  std::string bytes;
  pbf_writer graph(bytes);
  for (const ExecutedOp& op : ops) AddNode(graph, op);
  return bytes;
}

std::string EncodeRunMetadata(std::span<const ExecutedOp> ops) {
  std::string bytes;
  {
    pbf_writer metadata(bytes);
    pbf_writer step_stats(metadata, 1);
    pbf_writer device(step_stats, 1);
    device.add_string(1, "/job:localhost/replica:0/task:0/device:CPU:0");
    for (const ExecutedOp& op : ops) {
      if (!op.is_fed) AddRecord(device, op);
    }
  }
  return bytes;
}

}  // namespace tensorglass
