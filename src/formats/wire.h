#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <protozero/pbf_reader.hpp>

#include "base/result.h"

// Keys for `switch (reader.tag_and_type())`. Protozero does not check wire types; switching on both number
// and type makes a field of the wrong type an unknown one, as it is to libprotobuf.
namespace tensorglass::wire {

constexpr uint32_t Varint(uint32_t field) { return tag_and_type(field, protozero::pbf_wire_type::varint); }
constexpr uint32_t Fixed32(uint32_t field) { return tag_and_type(field, protozero::pbf_wire_type::fixed32); }
constexpr uint32_t Fixed64(uint32_t field) { return tag_and_type(field, protozero::pbf_wire_type::fixed64); }
constexpr uint32_t Bytes(uint32_t field) {
  return tag_and_type(field, protozero::pbf_wire_type::length_delimited);
}

inline protozero::pbf_reader Reader(std::string_view message) { return {message.data(), message.size()}; }

inline std::string_view TakeBytes(protozero::pbf_reader& reader) {
  const protozero::data_view view = reader.get_view();
  return {view.data(), view.size()};
}

// The current field's value as it lies in the message, whatever its type, less any length prefix.
inline std::string_view TakeRaw(protozero::pbf_reader& reader) {
  if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) return TakeBytes(reader);
  const protozero::data_view before = reader.data();
  reader.skip();
  return {before.data(), before.size() - reader.length()};
}

// The last value of a field, or its default.
inline std::string_view BytesField(std::string_view message, uint32_t field) {
  std::string_view bytes;
  for (auto reader = Reader(message); reader.next(field, protozero::pbf_wire_type::length_delimited);) {
    bytes = TakeBytes(reader);
  }
  return bytes;
}

inline int64_t IntField(std::string_view message, uint32_t field) {
  int64_t value = 0;
  for (auto reader = Reader(message); reader.next(field, protozero::pbf_wire_type::varint);) {
    value = reader.get_int64();
  }
  return value;
}

inline std::vector<std::string_view> BytesFields(std::string_view message, uint32_t field) {
  std::vector<std::string_view> values;
  for (auto reader = Reader(message); reader.next(field, protozero::pbf_wire_type::length_delimited);) {
    values.push_back(TakeBytes(reader));
  }
  return values;
}

// Turns protozero's complaints about malformed input into a failed Result.
template <class Decode>
auto Guarded(const Decode& decode) -> decltype(decode()) {
  try {
    return decode();
  } catch (const protozero::exception&) {
    return Failure("it is cut off or is not a well-formed protobuf message");
  }
}

}  // namespace tensorglass::wire
