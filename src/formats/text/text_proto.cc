#include "formats/text/text_proto.h"

#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <climits>
#include <memory>
#include <stdexcept>

#include <fmt/format.h>

#include "formats/dtype.h"

namespace tensorglass {
namespace {

namespace pb = google::protobuf;

// The fields of TensorFlow's messages that we read. It is parsed at first use, so building needs no protoc.
constexpr std::string_view kSchema = R"(
syntax = "proto2";
message SavedModel { repeated MetaGraphDef meta_graphs = 2; }
message MetaGraphDef {
  optional GraphDef graph_def = 2; repeated Key collection_def = 4; repeated Key signature_def = 5;
}
message Key { optional bytes key = 1; }
message GraphDef { repeated NodeDef node = 1; optional Library library = 2; }
message Library { repeated FunctionDef function = 1; }
message FunctionDef {
  optional OpDef signature = 1; repeated NodeDef node_def = 3;
  repeated TextEntry ret = 4; repeated TextEntry control_ret = 6;
}
message TextEntry { optional bytes key = 1; optional bytes value = 2; }
message OpDef { optional bytes name = 1; repeated ArgDef input_arg = 2; }
message ArgDef { optional bytes name = 1; }
message NodeDef {
  optional bytes name = 1; optional bytes op = 2; repeated bytes input = 3; optional bytes device = 4;
  repeated AttrEntry attr = 5;
}
message AttrEntry { optional bytes key = 1; optional AttrValue value = 2; }
message AttrValue {
  optional ListValue list = 1; optional bytes s = 2; optional int64 i = 3; optional float f = 4;
  optional bool b = 5; optional DataType type = 6; optional Shape shape = 7; optional Tensor tensor = 8;
  optional bytes placeholder = 9; optional NameAttrList func = 10;
}
message ListValue {
  repeated bytes s = 2; repeated int64 i = 3; repeated float f = 4; repeated bool b = 5;
  repeated DataType type = 6; repeated Shape shape = 7; repeated Tensor tensor = 8; repeated NameAttrList func = 9;
}
message NameAttrList { optional bytes name = 1; }
message Shape { repeated Dim dim = 2; optional bool unknown_rank = 3; }
message Dim { optional int64 size = 1; }
message Tensor {
  optional DataType dtype = 1; optional Shape tensor_shape = 2; optional bytes tensor_content = 4;
  repeated float float_val = 5; repeated double double_val = 6; repeated int32 int_val = 7;
  repeated bytes string_val = 8; repeated int64 int64_val = 10; repeated bool bool_val = 11;
  repeated int32 half_val = 13; repeated uint32 uint32_val = 16; repeated uint64 uint64_val = 17;
  optional bytes float8_val = 18;
}
)";

constexpr int kDeepestMessage = 100;

// libprotobuf renamed these methods in version 22.
class FirstError : public pb::io::ErrorCollector {
 public:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, int /*column*/, absl::string_view message) override {
    Keep(line, std::string(message));
  }
#else
  void AddError(int line, int /*column*/, const std::string& message) override { Keep(line, message); }
#endif

  const std::string& text() const { return text_; }

 private:
  void Keep(int line, const std::string& message) {
    if (text_.empty()) text_ = fmt::format("line {}: {}", line + 1, message);
    if (text_.ends_with('.')) text_.pop_back();
  }

  std::string text_;
};

std::string DataTypeEnum() {
  std::string values = "DT_INVALID = 0;";
  for (int64_t dtype = 1; dtype <= kLastDataType; ++dtype) {
    values += fmt::format("{0} = {1}; {0}_REF = {2};", TypeEnumName(dtype), dtype, dtype + kReferenceOffset);
  }
  return "enum DataType {" + values + "}";
}

class Schema {
 public:
  Schema() {
    const std::string source = std::string(kSchema) + DataTypeEnum();
    pb::io::ArrayInputStream stream(source.data(), static_cast<int>(source.size()));
    FirstError error;
    pb::io::Tokenizer tokenizer(&stream, &error);
    pb::FileDescriptorProto file;
    file.set_name("graph.proto");
    if (!pb::compiler::Parser().Parse(&tokenizer, &file) || pool_.BuildFile(file) == nullptr) {
      throw std::logic_error("The built-in graph schema is malformed");
    }
  }

  std::unique_ptr<pb::Message> New(GraphMessage message) {
    const char* name = "GraphDef";
    if (message == GraphMessage::kMetaGraphDef) name = "MetaGraphDef";
    if (message == GraphMessage::kSavedModel) name = "SavedModel";
    return std::unique_ptr<pb::Message>(factory_.GetPrototype(pool_.FindMessageTypeByName(name))->New());
  }

 private:
  pb::DescriptorPool pool_;
  pb::DynamicMessageFactory factory_{&pool_};
};

}  // namespace

Result<std::string> TextProtoToWire(std::string_view text, GraphMessage message) {
  if (text.size() > INT_MAX) return Failure("it is longer than the 2 GB that protobuf allows");
  static Schema schema;
  const std::unique_ptr<pb::Message> parsed = schema.New(message);
  FirstError error;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(kDeepestMessage);
  pb::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  if (!parser.Parse(&stream, parsed.get())) return Failure(error.text());
  return parsed->SerializeAsString();
}

}  // namespace tensorglass
