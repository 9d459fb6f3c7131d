// Protobuf messages from a schema that is parsed at run time, so that building needs no protoc.
#pragma once

#include <google/protobuf/dynamic_message.h>

#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"

namespace tensorglass {

enum class UnknownFields { kDrop, kRefuse };

// Thread-safe. It must outlive its messages.
class Schema {
 public:
  // `source` is a .proto file that imports nothing.
  explicit Schema(std::string_view source);

  // Both refuse what would not fit in the memory limit once it is parsed.
  Result<std::unique_ptr<google::protobuf::Message>> FromWire(std::string_view bytes,
                                                              const std::string& name);
  // Turns the text of one of the schema's messages into the wire format. A failure names the line.
  Result<std::string> ToWire(std::string_view text, const std::string& message, UnknownFields unknown);

 private:
  std::unique_ptr<google::protobuf::Message> New(const std::string& name);

  google::protobuf::DescriptorPool pool_;
  google::protobuf::DynamicMessageFactory factory_{&pool_};
};

// TensorFlow's enum DataType, as a schema declares it.
std::string DataTypeEnum();

}  // namespace tensorglass
