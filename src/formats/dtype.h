// TensorFlow's DataType (tensorflow/core/framework/types.proto).
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace tensorglass {

inline constexpr int64_t kLastDataType = 33;
inline constexpr int64_t kReferenceOffset = 100;  // Added for a reference to a tensor of the type.

// "float32", "int64_ref".
std::string TypeName(int64_t dtype);
// "DT_FLOAT", for a type from 1 to kLastDataType.
std::string TypeEnumName(int64_t dtype);

struct NumberType {
  size_t bytes;         // Of one element in a tensor's raw content.
  uint32_t list_field;  // The TensorProto field that holds elements when there is no raw content.
  // Takes an element's bits in the low end, and ignores any above them. Exact, except for integers past 2^53.
  double (*to_double)(uint64_t bits);
};

inline constexpr uint32_t kFloatListField = 5;
inline constexpr uint32_t kDoubleListField = 6;
inline constexpr uint32_t kFloat8ListField = 18;

// Empty for strings, complex numbers, resources, variants and unknown types.
std::optional<NumberType> FindNumberType(int64_t dtype);

}  // namespace tensorglass
