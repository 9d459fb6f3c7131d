#include "formats/attribute.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "formats/dtype.h"
#include "formats/wire.h"

namespace tensorglass {
namespace {

constexpr size_t kMostItems = 16;
constexpr size_t kMostBytes = 200;

// AttrValue and its ListValue number these alike.
enum Field : uint32_t {
  kList = 1,
  kString = 2,
  kInt = 3,
  kFloat = 4,
  kBool = 5,
  kType = 6,
  kShape = 7,
  kTensor = 8
};
constexpr uint32_t kPlaceholderOrListFunction = 9;
constexpr uint32_t kFunction = 10;

std::string DescribeType(uint64_t dtype) { return TypeName(static_cast<int64_t>(dtype)); }

std::string JoinItems(std::vector<std::string> items) {
  if (items.size() > kMostItems) {
    items.resize(kMostItems);
    items.emplace_back("…");
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

// Adds numbers that lie end to end: `width` bytes each, or varints if that is 0.
template <class Describe>
void AddNumbers(std::string_view bytes, size_t width, const Describe& describe,
                std::vector<std::string>& items) {
  const char* end = bytes.data() + bytes.size();
  for (const char* at = bytes.data(); at < end && at + width <= end && items.size() <= kMostItems;
       at += width) {
    uint64_t bits = 0;
    if (width == 0) {
      bits = protozero::decode_varint(&at, end);
    } else {
      std::memcpy(&bits, at, width);
    }
    items.push_back(describe(bits));
  }
}

std::string DescribeNumber(double value) {
  const auto narrowed = static_cast<float>(value);
  const bool is_float = narrowed == value && value != std::trunc(value);
  return is_float ? fmt::format("{}", narrowed) : fmt::format("{}", value);
}

std::vector<std::string> TensorElements(std::string_view tensor, int64_t dtype) {
  constexpr uint32_t kContent = 4;
  constexpr uint32_t kStrings = 8;
  const std::optional<NumberType> type = FindNumberType(dtype);
  const auto describe = [&](uint64_t bits) { return DescribeNumber(type->to_double(bits)); };
  std::vector<std::string> items;
  for (auto reader = wire::Reader(tensor); items.size() <= kMostItems && reader.next();) {
    const uint32_t field = reader.tag();
    const std::string_view bytes = wire::TakeRaw(reader);
    if (field == kStrings) items.push_back(DescribeBytes(bytes));
    if (!type || (field != kContent && field != type->list_field)) continue;
    const bool is_fixed = field == kContent || field == kFloatListField || field == kDoubleListField ||
                          field == kFloat8ListField;
    AddNumbers(bytes, is_fixed ? type->bytes : 0, describe, items);
  }
  return items;
}

std::string DescribeTensor(std::string_view tensor) {
  const int64_t dtype = wire::IntField(tensor, 1);
  const std::string shape = DescribeShape(wire::BytesField(tensor, 2));
  const std::vector<std::string> items = TensorElements(tensor, dtype);
  if (items.empty()) return fmt::format("{} {}", TypeName(dtype), shape);
  return fmt::format("{} {}: {}", TypeName(dtype), shape, items.size() == 1 ? items[0] : JoinItems(items));
}

std::vector<std::string> DescribeItems(std::string_view message, bool is_list) {
  std::vector<std::string> items;
  for (auto reader = wire::Reader(message); items.size() <= kMostItems && reader.next();) {
    const uint32_t field = reader.tag();
    const std::string_view bytes = wire::TakeRaw(reader);
    if (field == kInt) {
      AddNumbers(bytes, 0, [](uint64_t bits) { return std::to_string(static_cast<int64_t>(bits)); }, items);
    } else if (field == kFloat) {
      AddNumbers(
          bytes, 4,
          [](uint64_t bits) { return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits))); },
          items);
    } else if (field == kBool) {
      AddNumbers(bytes, 0, [](uint64_t bits) { return std::string(bits != 0 ? "true" : "false"); }, items);
    } else if (field == kType) {
      AddNumbers(bytes, 0, DescribeType, items);
    } else if (field == kShape) {
      const std::string shape = DescribeShape(bytes);
      items.push_back(shape.empty() ? "unknown" : shape);
    } else if (field == kTensor) {
      items.push_back(DescribeTensor(bytes));
    } else if (field == (is_list ? kPlaceholderOrListFunction : kFunction)) {
      items.push_back(EscapeInvalidUtf8(wire::BytesField(bytes, 1)));
    } else if (field == kString || field == kPlaceholderOrListFunction) {
      items.push_back(DescribeBytes(bytes));
    }
  }
  return items;
}

std::vector<std::string_view> ItemsOf(std::string_view attr_value, uint32_t single_field,
                                      uint32_t list_field) {
  std::vector<std::string_view> items = wire::BytesFields(attr_value, single_field);
  return items.empty() ? wire::BytesFields(wire::BytesField(attr_value, kList), list_field) : items;
}

}  // namespace

std::string DescribeAttribute(std::string_view attr_value) {
  const std::vector<std::string_view> lists = wire::BytesFields(attr_value, kList);
  if (!lists.empty()) return JoinItems(DescribeItems(lists.back(), true));
  const std::vector<std::string> items = DescribeItems(attr_value, false);
  return items.empty() ? "" : items.back();
}

std::string DescribeShape(std::string_view shape) {
  if (wire::IntField(shape, 3) != 0) return "";
  std::string text;
  for (const std::string_view dim : wire::BytesFields(shape, 2)) {
    const int64_t size = wire::IntField(dim, 1);
    if (!text.empty()) text += "×";
    text += size < 0 ? "?" : std::to_string(size);
  }
  return text.empty() ? "scalar" : text;
}

std::string DescribeBytes(std::string_view bytes) {
  const std::string shown = "\"" + EscapeForTerminal(bytes.substr(0, kMostBytes)) + "\"";
  return bytes.size() > kMostBytes ? fmt::format("{}… ({} bytes)", shown, bytes.size()) : shown;
}

std::vector<std::string_view> AttributeStrings(std::string_view attr_value) {
  return ItemsOf(attr_value, kString, kString);
}

std::vector<std::string> AttributeShapes(std::string_view attr_value) {
  std::vector<std::string> shapes;
  for (const std::string_view shape : ItemsOf(attr_value, kShape, kShape))
    shapes.push_back(DescribeShape(shape));
  return shapes;
}

std::vector<std::string_view> AttributeFunctions(std::string_view attr_value) {
  std::vector<std::string_view> names = ItemsOf(attr_value, kFunction, kPlaceholderOrListFunction);
  for (std::string_view& name : names) name = wire::BytesField(name, 1);
  return names;
}

size_t CountAttributeTypes(std::string_view attr_value) {
  size_t count = 0;
  for (auto reader = wire::Reader(wire::BytesField(attr_value, kList)); reader.next(kType);) {
    // Packed or not, each varint has one byte without the top bit.
    count += std::ranges::count_if(wire::TakeRaw(reader), [](char byte) { return (byte & 0x80) == 0; });
  }
  return count;
}

std::vector<std::string_view> AttributeTensorStrings(std::string_view attr_value) {
  return wire::BytesFields(wire::BytesField(attr_value, kTensor), 8);
}

}  // namespace tensorglass
