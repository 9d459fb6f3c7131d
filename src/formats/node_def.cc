#include "formats/node_def.h"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "base/hash.h"
#include "base/text.h"
#include "formats/attribute.h"
#include "formats/graph_limits.h"
#include "formats/wire.h"

namespace tensorglass {
namespace {

void ReadWellKnownAttribute(std::string_view name, std::string_view value, Node& node) {
  constexpr std::string_view kColocationPrefix = "loc:@";
  if (name == "_class") {
    for (const std::string_view hint : AttributeStrings(value)) {
      if (hint.starts_with(kColocationPrefix)) {
        node.colocated_with.push_back(EscapeInvalidUtf8(hint.substr(kColocationPrefix.size())));
      }
    }
  } else if (name == "_output_shapes") {
    node.output_shapes = AttributeShapes(value);
  } else if (name == "shared_name") {
    for (const std::string_view shared : AttributeStrings(value))
      node.resource_name = EscapeInvalidUtf8(shared);
  } else if (name == "value") {
    const std::vector<std::string_view> strings = AttributeTensorStrings(value);
    constexpr size_t kLongestText = 1024;
    if (strings.size() == 1 && strings[0].size() <= kLongestText)
      node.constant_text = EscapeInvalidUtf8(strings[0]);
  }
}

void AddAttribute(std::string_view name, std::string_view value, NodeDef& def) {
  Node& node = def.node;
  node.attributes.push_back({EscapeInvalidUtf8(name), DescribeAttribute(value)});
  // A sum, since attributes come in any order.
  if (!name.starts_with('_')) node.attribute_hash += CombineHashes(StringHash()(name), StringHash()(value));
  if (name == "Targuments") def.captured_inputs = CountAttributeTypes(value);
  ReadWellKnownAttribute(name, value, node);
  for (const std::string_view function : AttributeFunctions(value)) {
    // One attribute can name any number of functions, and each gets a copy of its name.
    constexpr size_t kLongestName = 256;
    def.functions.push_back({EscapeInvalidUtf8(name.substr(0, kLongestName)), EscapeInvalidUtf8(function)});
  }
}

// Two bytes on the wire can make any of the things that are counted here.
uint64_t MemoryForAttribute(std::string_view entry) {
  constexpr uint32_t kList = 1;
  constexpr uint32_t kShape = 7;
  constexpr uint32_t kFunction = 9;
  constexpr uint64_t kItemBytes = 128;
  constexpr uint64_t kFunctionBytes = 512;
  constexpr uint64_t kDimensionBytesPerWireByte = 8;
  const std::string_view value = wire::BytesField(entry, 2);
  uint64_t bytes = kDimensionBytesPerWireByte * wire::BytesField(value, kShape).size();
  for (auto list = wire::Reader(wire::BytesField(value, kList)); list.next();) {
    bytes += list.tag() == kFunction ? kFunctionBytes : kItemBytes;
    if (list.tag_and_type() == wire::Bytes(kShape)) {
      bytes += kDimensionBytesPerWireByte * wire::TakeBytes(list).size();
    } else {
      list.skip();
    }
  }
  return bytes;
}

}  // namespace

NodeDef DecodeNodeDef(std::string_view message) {
  NodeDef def;
  Node& node = def.node;
  std::string_view shape_attribute;
  for (auto reader = wire::Reader(message); reader.next();) {
    switch (reader.tag_and_type()) {
      case wire::Bytes(1):
        node.name = EscapeInvalidUtf8(wire::TakeBytes(reader));
        break;
      case wire::Bytes(2):
        node.op = EscapeInvalidUtf8(wire::TakeBytes(reader));
        break;
      case wire::Bytes(3):
        node.inputs.push_back(ParseNodeInput(wire::TakeBytes(reader)));
        break;
      case wire::Bytes(4):
        node.device = EscapeInvalidUtf8(wire::TakeBytes(reader));
        break;
      case wire::Bytes(5): {
        const std::string_view entry = wire::TakeBytes(reader);
        const std::string_view name = wire::BytesField(entry, 1);
        const std::string_view value = wire::BytesField(entry, 2);
        if (name == "shape") shape_attribute = value;
        AddAttribute(name, value, def);
        break;
      }
      default:
        reader.skip();
    }
  }
  const bool outputs_its_shape = node.op == "Placeholder" || node.op == "VariableV2";
  if (node.output_shapes.empty() && outputs_its_shape) node.output_shapes = AttributeShapes(shape_attribute);
  std::ranges::sort(node.attributes, {}, &Attribute::name);
  std::ranges::stable_sort(def.functions, {}, &FunctionReference::attribute);
  return def;
}

uint64_t MemoryForNodes(std::string_view message, uint32_t field) {
  constexpr uint64_t kInputOrAttributeBytes = 128;  // Two bytes on the wire can make one.
  uint64_t bytes = 0;
  for (auto nodes = wire::Reader(message); nodes.next(field, protozero::pbf_wire_type::length_delimited);) {
    uint64_t of_parts = 0;
    for (auto node = wire::Reader(wire::TakeBytes(nodes)); node.next();) {
      of_parts += kInputOrAttributeBytes;
      if (node.tag_and_type() == wire::Bytes(5)) {
        of_parts += MemoryForAttribute(wire::TakeBytes(node));
      } else {
        node.skip();
      }
    }
    bytes += std::max(kDecodedNodeBytes, of_parts);
  }
  return bytes;
}

Result<std::vector<Node>> DecodePartitionGraphs(const std::vector<std::string_view>& graph_defs) {
  std::vector<Node> nodes;
  uint64_t bytes = 0;
  for (const std::string_view graph : graph_defs) {
    bytes += MemoryForNodes(graph, 1);
    if (const Result<void> fits = CheckFits(bytes); !fits) return Failure(fits.error());
    for (const std::string_view node : wire::BytesFields(graph, 1)) nodes.push_back(DecodeNodeDef(node).node);
  }
  return CheckDeviceCount(nodes).map([&] { return std::move(nodes); });
}

Result<void> CheckDeviceCount(const std::vector<Node>& nodes) {
  std::unordered_set<std::string_view> devices;
  for (const Node& node : nodes) {
    devices.insert(node.device);
    if (devices.size() > kMostDevices) return Failure(fmt::format("it names over {} devices", kMostDevices));
  }
  return {};
}

NodeInput ParseNodeInput(std::string_view text) {
  if (text.starts_with('^')) return {EscapeInvalidUtf8(text.substr(1)), NodeInput::kControl};
  const size_t last_colon = text.rfind(':');
  const std::optional<uint16_t> slot = last_colon == std::string_view::npos
                                           ? std::nullopt
                                           : ParseNumber<uint16_t>(text.substr(last_colon + 1));
  if (!slot) return {EscapeInvalidUtf8(text), 0};

  std::string_view name = text.substr(0, last_colon);
  const size_t colon = name.rfind(':');
  // PyTorch's names can hold "::", which is no output argument.
  const bool names_argument = colon != std::string_view::npos && name.find(':') == colon &&
                              name.find('/', colon) == std::string_view::npos;
  if (names_argument) name = name.substr(0, colon);
  return {EscapeInvalidUtf8(name), *slot};
}

}  // namespace tensorglass
