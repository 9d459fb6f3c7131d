#include "formats/event.h"

#include <utility>

#include "formats/wire.h"
#include "model/card_kind.h"
#include "model/plugins.h"

namespace tensorglass {
namespace {

void DecodeMetadata(std::string_view message, SummaryValue& value) {
  constexpr int64_t kScalarClass = 1;
  bool is_scalar_class = false;
  for (auto reader = wire::Reader(message); reader.next();) {
    switch (reader.tag_and_type()) {
      case wire::Bytes(1):
        value.plugin = wire::BytesField(wire::TakeBytes(reader), 1);
        break;
      case wire::Bytes(2):
        value.display_name = wire::TakeBytes(reader);
        break;
      case wire::Bytes(3):
        value.description = wire::TakeBytes(reader);
        break;
      case wire::Varint(4):
        is_scalar_class = reader.get_int64() == kScalarClass;
        break;
      default:
        reader.skip();
    }
  }
  if (value.plugin.empty() && is_scalar_class) value.plugin = plugins::kScalars;
}

std::string_view PluginOf(const SummaryValue& value) {
  switch (value.form) {
    case SummaryValue::Form::kSimpleValue:
      return plugins::kScalars;
    case SummaryValue::Form::kImage:
      return plugins::kImages;
    case SummaryValue::Form::kHistogram:
      return plugins::kHistograms;
    case SummaryValue::Form::kAudio:
      return plugins::kAudio;
    default:
      break;
  }
  // All unknown plugins go by the name of their card, or a tag could have any number of series to search.
  const std::optional<CardKind> kind = CardKindOfPlugin(value.plugin);
  return kind && !value.plugin.empty() ? NameOf(*kind) : value.plugin;
}

SummaryValue DecodeSummaryValue(std::string_view message) {
  using Form = SummaryValue::Form;
  SummaryValue value;
  std::string_view node_name;
  auto reader = wire::Reader(message);
  const auto take_as = [&](Form form) {
    value.form = form;
    value.payload = wire::TakeRaw(reader);
  };
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case wire::Bytes(1):
        value.tag = wire::TakeBytes(reader);
        break;
      case wire::Fixed32(2):
        take_as(Form::kSimpleValue);
        break;
      case wire::Bytes(4):
        take_as(Form::kImage);
        break;
      case wire::Bytes(5):
        take_as(Form::kHistogram);
        break;
      case wire::Bytes(6):
        take_as(Form::kAudio);
        break;
      case wire::Bytes(7):
        node_name = wire::TakeBytes(reader);
        break;
      case wire::Bytes(8):
        take_as(Form::kTensor);
        break;
      case wire::Bytes(9):
        DecodeMetadata(wire::TakeBytes(reader), value);
        break;
      default:
        reader.skip();
    }
  }
  if (value.tag.empty()) value.tag = node_name;
  value.plugin = PluginOf(value);
  return value;
}

void DecodeSummary(std::string_view message, std::vector<SummaryValue>& values) {
  for (auto reader = wire::Reader(message); reader.next(1, protozero::pbf_wire_type::length_delimited);) {
    // Two bytes make a value, which takes fifty times that.
    constexpr size_t kMostValues = size_t{1} << 20;
    if (values.size() == kMostValues) throw protozero::invalid_length_exception();
    values.push_back(DecodeSummaryValue(wire::TakeBytes(reader)));
  }
}

bool IsSessionStart(std::string_view session_log) {
  constexpr int64_t kStart = 1;
  return wire::IntField(session_log, 1) == kStart;
}

void DecodeFields(std::string_view record, Event& event) {
  using Form = Event::Form;
  auto reader = wire::Reader(record);
  const auto take_as = [&](Form form) {
    event.form = form;
    event.payload = wire::TakeBytes(reader);
  };
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case wire::Fixed64(1):
        event.wall_time = reader.get_double();
        break;
      case wire::Varint(2):
        event.step = reader.get_int64();
        break;
      case wire::Bytes(3):
        take_as(Form::kFileVersion);
        break;
      case wire::Bytes(4):
        take_as(Form::kGraph);
        break;
      case wire::Bytes(5):
        take_as(Form::kSummary);
        DecodeSummary(event.payload, event.values);
        break;
      case wire::Bytes(7):
        event.form = IsSessionStart(wire::TakeBytes(reader)) ? Form::kSessionStart : Form::kOther;
        break;
      case wire::Bytes(8):
        take_as(Form::kRunMetadata);
        event.run_metadata_tag = wire::BytesField(event.payload, 1);
        break;
      case wire::Bytes(9):
        take_as(Form::kMetaGraph);
        break;
      default:
        reader.skip();
    }
  }
}

}  // namespace

bool DecodeEvent(std::string_view record, Event& event) {
  event.values.clear();
  event = {.values = std::move(event.values)};
  try {
    DecodeFields(record, event);
    return true;
  } catch (const protozero::exception&) {
    return false;
  }
}

}  // namespace tensorglass
