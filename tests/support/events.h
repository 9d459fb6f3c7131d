// Builds event files by hand, with none of the product's encoders.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace tensorglass::test {

template <class T>
std::string Raw(T value) {
  std::string bytes;
  AppendBytes(bytes, value);
  return bytes;
}

std::string Varint(uint64_t value);
std::string IntField(uint32_t field, int64_t value);
std::string FloatField(uint32_t field, float value);
std::string DoubleField(uint32_t field, double value);
std::string BytesField(uint32_t field, std::string_view bytes);

// A bit at a time, straight from the definition.
uint32_t ReferenceCrc32c(std::string_view data);
std::string Framed(std::string_view payload);

// The fields of a Summary.Value.
std::string SimpleValue(std::string_view tag, float value);
std::string TensorValue(std::string_view tag, std::string_view tensor, std::string_view plugin);
std::string FloatTensor(float value);

// Whole records.
std::string ValueRecord(double wall_time, int64_t step, std::string_view value);
std::string ScalarRecord(double wall_time, int64_t step, float value, std::string_view tag = "x");
std::string VersionRecord(double wall_time);
std::string StartRecord(double wall_time, int64_t step);

// The scalar `x` at steps `first` to `last`, a second apart, each with its step plus `offset` as its value.
std::string Steps(int64_t first, int64_t last, double first_time = 100, float offset = 0);

}  // namespace tensorglass::test
