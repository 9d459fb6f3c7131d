#include "formats/text/schema.h"

#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <climits>
#include <stdexcept>
#include <unordered_map>

#include <fmt/format.h>

#include "base/working_memory.h"
#include "formats/dtype.h"
#include "formats/wire.h"

namespace tensorglass {
namespace {

namespace pb = google::protobuf;

constexpr int kDeepestMessage = 100;

// What libprotobuf takes for each, with its place in a growing list. Two or three bytes can ask for one.
constexpr uint64_t kLargeMessageBytes = 256;
constexpr uint64_t kStringBytes = 64;
constexpr uint64_t kNumberBytes = 16;

// Where the string or comment that begins at `at` ends. Neither goes past its line.
size_t EndOfQuoted(std::string_view text, size_t at) {
  const char closing = text[at] == '#' ? '\n' : text[at];
  for (++at; at < text.size() && text[at] != closing && text[at] != '\n'; ++at) {
    if (closing != '\n' && text[at] == '\\') ++at;
  }
  return at;
}

uint64_t MemoryToParseText(std::string_view text) {
  uint64_t bytes = 2 * text.size();
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '{' || letter == '<') bytes += kLargeMessageBytes;
    if (letter == ',') bytes += kNumberBytes;
    if (letter == '"' || letter == '\'') bytes += kStringBytes;
    if (letter == '"' || letter == '\'' || letter == '#') at = EndOfQuoted(text, at);
  }
  return bytes;
}

// Adds up what libprotobuf would allocate for the wire format. Throws protozero::exception.
class WireScale {
 public:
  explicit WireScale(pb::MessageFactory& factory) : factory_(factory) {}

  uint64_t Weigh(std::string_view message, const pb::Descriptor& type, int depth = 0) {
    uint64_t bytes = EmptySize(type);
    if (depth > kDeepestMessage) return bytes;  // The parser stops here too.
    for (auto reader = wire::Reader(message); reader.next();) {
      const pb::FieldDescriptor* field = type.FindFieldByNumber(static_cast<int>(reader.tag()));
      const bool has_length = reader.wire_type() == protozero::pbf_wire_type::length_delimited;
      const std::string_view content = wire::TakeRaw(reader);
      if (!has_length) {
        bytes += kNumberBytes;
      } else if (field != nullptr && field->message_type() != nullptr) {
        bytes += kNumberBytes + Weigh(content, *field->message_type(), depth + 1);
      } else {
        bytes +=
            kStringBytes + content.size() * (field != nullptr && field->is_packable() ? sizeof(int64_t) : 1);
      }
    }
    return bytes;
  }

 private:
  uint64_t EmptySize(const pb::Descriptor& type) {
    uint64_t& size = empty_sizes_[&type];
    if (size == 0) size = factory_.GetPrototype(&type)->SpaceUsedLong();
    return size;
  }

  pb::MessageFactory& factory_;
  std::unordered_map<const pb::Descriptor*, uint64_t> empty_sizes_;
};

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

}  // namespace

Schema::Schema(std::string_view source) {
  pb::io::ArrayInputStream stream(source.data(), static_cast<int>(source.size()));
  FirstError error;
  pb::io::Tokenizer tokenizer(&stream, &error);
  pb::FileDescriptorProto file;
  file.set_name("built_in.proto");
  if (!pb::compiler::Parser().Parse(&tokenizer, &file) || pool_.BuildFile(file) == nullptr) {
    throw std::logic_error("A built-in protobuf schema is malformed");
  }
}

std::unique_ptr<pb::Message> Schema::New(const std::string& name) {
  return std::unique_ptr<pb::Message>(factory_.GetPrototype(pool_.FindMessageTypeByName(name))->New());
}

Result<std::unique_ptr<pb::Message>> Schema::FromWire(std::string_view bytes, const std::string& name) {
  std::unique_ptr<pb::Message> message = New(name);
  const Result<uint64_t> memory = wire::Guarded(
      [&]() -> Result<uint64_t> { return WireScale(factory_).Weigh(bytes, *message->GetDescriptor()); });
  if (const Result<void> fits = CheckFits(memory.value_or(0)); !fits) return Failure(fits.error());
  if (!memory || bytes.size() > INT_MAX ||
      !message->ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    return Failure(fmt::format("it is not a well-formed {}", name));
  return message;
}

Result<std::string> Schema::ToWire(std::string_view text, const std::string& message, UnknownFields unknown) {
  if (text.size() > INT_MAX) return Failure("it is longer than the 2 GB that protobuf allows");
  if (const Result<void> fits = CheckFits(MemoryToParseText(text)); !fits) return Failure(fits.error());
  FirstError error;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.AllowUnknownField(unknown == UnknownFields::kDrop);
  parser.SetRecursionLimit(kDeepestMessage);
  pb::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  const std::unique_ptr<pb::Message> parsed = New(message);
  if (!parser.Parse(&stream, parsed.get())) return Failure(error.text());
  return parsed->SerializeAsString();
}

std::string DataTypeEnum() {
  std::string values = "DT_INVALID = 0;";
  for (int64_t dtype = 1; dtype <= kLastDataType; ++dtype) {
    values += fmt::format("{0} = {1}; {0}_REF = {2};", TypeEnumName(dtype), dtype, dtype + kReferenceOffset);
  }
  return "enum DataType {" + values + "}";
}

}  // namespace tensorglass
