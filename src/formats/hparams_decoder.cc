#include "formats/hparams_decoder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "formats/text_output.h"
#include "formats/wire.h"

namespace tensorglass {
namespace {

constexpr int kDeepestNesting = 32;

// A google.protobuf.Value.
struct DecodedValue {
  HparamValue value;
  bool is_json = false;
};

DecodedValue DecodeValue(std::string_view message, int depth);

std::string JsonOf(std::string_view message, int depth) {
  const auto [value, is_json] = DecodeValue(message, depth);
  if (const auto* text = std::get_if<std::string>(&value)) return is_json ? *text : JsonString(*text);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  const auto* number = std::get_if<double>(&value);
  if (number == nullptr) return "null";
  std::string json;
  AppendJsonDouble(json, *number);
  return json;
}

std::string JsonOfList(std::string_view message, int depth) {
  std::vector<std::string> items;
  for (const std::string_view item : wire::BytesFields(message, 1)) items.push_back(JsonOf(item, depth));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string JsonOfStruct(std::string_view message, int depth) {
  std::map<std::string, std::string> sorted;  // A map's order on the wire differs from run to run.
  for (const std::string_view entry : wire::BytesFields(message, 1)) {
    sorted[EscapeInvalidUtf8(wire::BytesField(entry, 1))] = JsonOf(wire::BytesField(entry, 2), depth);
  }
  std::vector<std::string> members;
  members.reserve(sorted.size());
  for (const auto& [name, json] : sorted) members.push_back(JsonString(name) + ": " + json);
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

DecodedValue DecodeValue(std::string_view message, int depth) {
  if (depth > kDeepestNesting) throw protozero::invalid_length_exception();
  DecodedValue decoded;
  for (auto reader = wire::Reader(message); reader.next();) {
    switch (reader.tag_and_type()) {
      case wire::Fixed64(2):
        decoded = {reader.get_double()};
        break;
      case wire::Bytes(3):
        decoded = {EscapeInvalidUtf8(wire::TakeBytes(reader))};
        break;
      case wire::Varint(4):
        decoded = {reader.get_int64() != 0};
        break;
      case wire::Bytes(5):
        decoded = {JsonOfStruct(wire::TakeBytes(reader), depth + 1), true};
        break;
      case wire::Bytes(6):
        decoded = {JsonOfList(wire::TakeBytes(reader), depth + 1), true};
        break;
      default:
        reader.skip();
    }
  }
  return decoded;
}

HparamsRecord DecodeExperiment(std::string_view message) {
  HparamsRecord record{.form = HparamsRecord::Form::kExperiment};
  for (const std::string_view metric : wire::BytesFields(message, 5)) {
    record.metric_tags.push_back(EscapeInvalidUtf8(wire::BytesField(wire::BytesField(metric, 1), 2)));
  }
  return record;
}

HparamsRecord DecodeSessionStart(std::string_view message) {
  HparamsRecord record{.form = HparamsRecord::Form::kSessionStart};
  for (const std::string_view entry : wire::BytesFields(message, 1)) {
    record.values[EscapeInvalidUtf8(wire::BytesField(entry, 1))] =
        DecodeValue(wire::BytesField(entry, 2), 0).value;
  }
  return record;
}

HparamsRecord DecodeContent(std::string_view content) {
  HparamsRecord record;
  for (auto reader = wire::Reader(content); reader.next();) {
    if (reader.tag_and_type() == wire::Bytes(2)) {
      record = DecodeExperiment(wire::TakeBytes(reader));
    } else if (reader.tag_and_type() == wire::Bytes(3)) {
      record = DecodeSessionStart(wire::TakeBytes(reader));
    } else {
      reader.skip();
    }
  }
  return record;
}

}  // namespace

Result<HparamsRecord> DecodeHparams(const Event& event, uint32_t value_index) {
  return wire::Guarded([&]() -> Result<HparamsRecord> {
    const std::vector<std::string_view> values = wire::BytesFields(event.payload, 1);
    if (value_index >= values.size()) return Failure("it holds no hyperparameters");
    const std::string_view plugin_data = wire::BytesField(wire::BytesField(values[value_index], 9), 1);
    return DecodeContent(wire::BytesField(plugin_data, 2));
  });
}

}  // namespace tensorglass
