#include "formats/text/graph_text.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <fmt/format.h>

#include "base/working_memory.h"
#include "formats/text/schema.h"

namespace tensorglass {
namespace {

// Strings are declared as bytes, so that a name which is not UTF-8 is escaped rather than refused.
constexpr std::string_view kTensors = R"(
message Shape { repeated Dim dim = 2; bool unknown_rank = 3; }
message Dim { int64 size = 1; bytes name = 2; }
message Tensor {
  DataType dtype = 1; Shape tensor_shape = 2; int32 version_number = 3; bytes tensor_content = 4;
  repeated float float_val = 5; repeated double double_val = 6; repeated int32 int_val = 7;
  repeated bytes string_val = 8; repeated float scomplex_val = 9; repeated int64 int64_val = 10;
  repeated bool bool_val = 11; repeated double dcomplex_val = 12; repeated int32 half_val = 13;
  repeated Resource resource_handle_val = 14; repeated Variant variant_val = 15;
  repeated uint32 uint32_val = 16; repeated uint64 uint64_val = 17; bytes float8_val = 18;
}
message Resource {
  bytes device = 1; bytes container = 2; bytes name = 3; uint64 hash_code = 4; bytes maybe_type_name = 5;
  repeated TypeAndShape dtypes_and_shapes = 6;
}
message TypeAndShape { DataType dtype = 1; Shape shape = 2; }
message Variant { bytes type_name = 1; bytes metadata = 2; repeated Tensor tensors = 3; }
message FullType { FullTypeId type_id = 1; repeated FullType args = 2; oneof attr { bytes s = 3; int64 i = 4; } }
enum FullTypeId {
  TFT_UNSET = 0; TFT_VAR = 1; TFT_ANY = 2; TFT_PRODUCT = 3; TFT_NAMED = 4; TFT_FOR_EACH = 20;
  TFT_CALLABLE = 100; TFT_BOOL = 200; TFT_UINT8 = 201; TFT_UINT16 = 202; TFT_UINT32 = 203; TFT_UINT64 = 204;
  TFT_INT8 = 205; TFT_INT16 = 206; TFT_INT32 = 207; TFT_INT64 = 208; TFT_HALF = 209; TFT_FLOAT = 210;
  TFT_DOUBLE = 211; TFT_COMPLEX64 = 212; TFT_COMPLEX128 = 213; TFT_STRING = 214; TFT_BFLOAT16 = 215;
  TFT_TENSOR = 1000; TFT_ARRAY = 1001; TFT_OPTIONAL = 1002; TFT_LITERAL = 1003; TFT_ENCODED = 1004;
  TFT_SHAPE_TENSOR = 1005; TFT_DATASET = 10102; TFT_RAGGED = 10103; TFT_ITERATOR = 10104;
  TFT_MUTEX_LOCK = 10202; TFT_LEGACY_VARIANT = 10203;
}
)";

constexpr std::string_view kGraphs = R"(
message GraphDef {
  repeated Node node = 1; Library library = 2; int32 version = 3; Versions versions = 4;
  DebugInfo debug_info = 5;
}
message Versions { int32 producer = 1; int32 min_consumer = 2; repeated int32 bad_consumers = 3; }
message Node {
  bytes name = 1; bytes op = 2; repeated bytes input = 3; bytes device = 4; map<string, Attr> attr = 5;
  Origins experimental_debug_info = 6; FullType experimental_type = 7;
}
message Origins { repeated bytes original_node_names = 1; repeated bytes original_func_names = 2; }
message Attr {
  oneof value {
    List list = 1; bytes s = 2; int64 i = 3; float f = 4; bool b = 5; DataType type = 6; Shape shape = 7;
    Tensor tensor = 8; bytes placeholder = 9; Call func = 10;
  }
}
message List {
  repeated bytes s = 2; repeated int64 i = 3; repeated float f = 4; repeated bool b = 5;
  repeated DataType type = 6; repeated Shape shape = 7; repeated Tensor tensor = 8; repeated Call func = 9;
}
message Call { bytes name = 1; map<string, Attr> attr = 2; }
message Library {
  repeated Function function = 1; repeated Gradient gradient = 2;
  repeated RegisteredGradient registered_gradients = 3;
}
message Gradient { bytes function_name = 1; bytes gradient_func = 2; }
message RegisteredGradient { bytes gradient_func = 1; bytes registered_op_type = 2; }
message Function {
  Op signature = 1; repeated Node node_def = 3; map<string, bytes> ret = 4; map<string, Attr> attr = 5;
  map<string, bytes> control_ret = 6; map<uint32, Attrs> arg_attr = 7;
  map<uint32, uint32> resource_arg_unique_id = 8;
}
message Attrs { map<string, Attr> attr = 1; }
message Op {
  bytes name = 1; repeated Argument input_arg = 2; repeated Argument output_arg = 3; repeated AttrDef attr = 4;
  bytes summary = 5; bytes description = 6; Deprecation deprecation = 8; bool is_aggregate = 16;
  bool is_stateful = 17; bool is_commutative = 18; bool allows_uninitialized_input = 19;
  repeated bytes control_output = 20; bool is_distributed_communication = 21;
}
message Argument {
  bytes name = 1; bytes description = 2; DataType type = 3; bytes type_attr = 4; bytes number_attr = 5;
  bytes type_list_attr = 6; repeated TypeAndShape handle_data = 7; bool is_ref = 16;
  FullType experimental_full_type = 17;
}
message AttrDef {
  bytes name = 1; bytes type = 2; Attr default_value = 3; bytes description = 4; bool has_minimum = 5;
  int64 minimum = 6; Attr allowed_values = 7;
}
message Deprecation { int32 version = 1; bytes explanation = 2; }
message DebugInfo {
  repeated bytes files = 1; map<string, Stack> traces = 2; map<fixed64, Frame> frames_by_id = 4;
  map<string, fixed64> name_to_trace_id = 5; map<fixed64, Stack> traces_by_id = 6;
}
message Stack { repeated Frame file_line_cols = 1; repeated fixed64 frame_id = 2; }
message Frame {
  oneof has_file { int32 file_index = 1; } oneof has_line { int32 line = 2; } oneof has_col { int32 col = 3; }
  oneof has_func { bytes func = 4; } oneof has_code { bytes code = 5; }
}
)";

constexpr std::string_view kRuns = R"(
message RunMetadata {
  StepStats step_stats = 1; CostGraph cost_graph = 2; repeated GraphDef partition_graphs = 3;
  repeated FunctionGraphs function_graphs = 4; Session session_metadata = 5;
}
message FunctionGraphs {
  repeated GraphDef partition_graphs = 1; GraphDef pre_optimization_graph = 2;
  GraphDef post_optimization_graph = 3;
}
message Session { bytes name = 1; int64 version = 2; }
message StepStats { repeated DeviceStats dev_stats = 1; }
message DeviceStats { bytes device = 1; repeated NodeStats node_stats = 2; map<uint32, bytes> thread_names = 3; }
message NodeStats {
  bytes node_name = 1; int64 all_start_micros = 2; int64 op_start_rel_micros = 3; int64 op_end_rel_micros = 4;
  int64 all_end_rel_micros = 5; repeated AllocatorUse memory = 6; repeated Output output = 7;
  bytes timeline_label = 8; int64 scheduled_micros = 9; uint32 thread_id = 10;
  repeated Allocation referenced_tensor = 11; MemoryStats memory_stats = 12; int64 all_start_nanos = 13;
  int64 op_start_rel_nanos = 14; int64 op_end_rel_nanos = 15; int64 all_end_rel_nanos = 16;
  int64 scheduled_nanos = 17;
}
message AllocatorUse {
  bytes allocator_name = 1; int64 total_bytes = 2; int64 peak_bytes = 3; int64 live_bytes = 4;
  int64 allocator_bytes_in_use = 5; repeated AllocationRecord allocation_records = 6;
}
message AllocationRecord { int64 alloc_micros = 1; int64 alloc_bytes = 2; }
message Output { int32 slot = 1; TensorDescription tensor_description = 3; }
message TensorDescription { DataType dtype = 1; Shape shape = 2; Allocation allocation_description = 4; }
message Allocation {
  int64 requested_bytes = 1; int64 allocated_bytes = 2; bytes allocator_name = 3; int64 allocation_id = 4;
  bool has_single_reference = 5; uint64 ptr = 6;
}
message MemoryStats {
  int64 temp_memory_size = 1; int64 device_temp_memory_size = 2; int64 persistent_memory_size = 3;
  int64 device_persistent_memory_size = 4; repeated int64 persistent_tensor_alloc_ids = 5;
  repeated int64 device_persistent_tensor_alloc_ids = 6;
}
message CostGraph { repeated CostNode node = 1; repeated Cost cost = 2; }
message Cost { float cost = 1; bytes dimension = 2; }
message CostNode {
  bytes name = 1; bytes device = 2; int32 id = 3; repeated CostInput input_info = 4;
  repeated CostOutput output_info = 5; int64 temporary_memory_size = 6; bool is_final = 7;
  repeated int32 control_input = 8; int64 compute_cost = 9; int64 host_temp_memory_size = 10;
  int64 device_temp_memory_size = 11; int64 persistent_memory_size = 12; int64 compute_time = 14;
  int64 memory_time = 15; int64 device_persistent_memory_size = 16; bool inaccurate = 17;
}
message CostInput { int32 preceding_node = 1; int32 preceding_port = 2; }
message CostOutput { int64 size = 1; int64 alias_input_port = 2; Shape shape = 3; DataType dtype = 4; }
)";

// The text is made whole, and can be four times as long.
constexpr size_t kMostMegabytes = 256;

// Indentation can make a byte of a deeply nested message into hundreds.
class BoundedText : public google::protobuf::io::CopyingOutputStream {
 public:
  explicit BoundedText(size_t most_bytes) : most_bytes_(most_bytes) {}

  bool Write(const void* bytes, int size) override {
    text.append(static_cast<const char*>(bytes), size);
    return text.size() <= most_bytes_;
  }

  std::string text;

 private:
  size_t most_bytes_;
};

Result<std::string> AsText(std::string_view bytes, const std::string& message_name) {
  if (bytes.size() > kMostMegabytes << 20U) {
    return Failure(fmt::format("it is over {} MB, which is too much to print", kMostMegabytes));
  }
  static Schema schema(
      fmt::format(R"(syntax = "proto3"; {}{}{}{})", kTensors, kGraphs, kRuns, DataTypeEnum()));
  const auto message = schema.FromWire(bytes, message_name);
  if (!message) return Failure(message.error());
  google::protobuf::TextFormat::Printer printer;
  printer.SetHideUnknownFields(true);  // No parser takes them back.
  constexpr size_t kMostTextMegabytes = 4 * kMostMegabytes;
  const bool is_memory_less = MostWorkingMemory() < kMostTextMegabytes << 20U;
  BoundedText out(is_memory_less ? MostWorkingMemory() : kMostTextMegabytes << 20U);
  google::protobuf::io::CopyingOutputStreamAdaptor stream(&out);
  if (!printer.Print(**message, &stream) || !stream.Flush())
    return Failure(is_memory_less ? DescribeNoFit()
                                  : fmt::format("its text would be over {} MB", kMostTextMegabytes));
  return std::move(out.text);
}

}  // namespace

Result<std::string> GraphDefAsText(std::string_view graph_def) { return AsText(graph_def, "GraphDef"); }

Result<std::string> RunMetadataAsText(std::string_view run_metadata) {
  return AsText(run_metadata, "RunMetadata");
}

}  // namespace tensorglass
