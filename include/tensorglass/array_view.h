#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace tensorglass {

// The numbers are those of TensorFlow's DataType.
enum class DataType {
  kFloat32 = 1,
  kFloat64 = 2,
  kInt32 = 3,
  kUint8 = 4,
  kInt16 = 5,
  kInt8 = 6,
  kComplex64 = 8,
  kInt64 = 9,
  kBool = 10,
  kBfloat16 = 14,
  kUint16 = 17,
  kComplex128 = 18,
  kFloat16 = 19,
  kUint32 = 22,
  kUint64 = 23,
};

template <class T>
constexpr DataType DataTypeOf() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "Name this type's DataType yourself");
  constexpr bool is_signed = std::is_signed_v<T>;
  if (std::is_same_v<T, bool>) return DataType::kBool;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DataType::kFloat32 : DataType::kFloat64;
  if (sizeof(T) == 1) return is_signed ? DataType::kInt8 : DataType::kUint8;
  if (sizeof(T) == 2) return is_signed ? DataType::kInt16 : DataType::kUint16;
  if (sizeof(T) == 4) return is_signed ? DataType::kInt32 : DataType::kUint32;
  return is_signed ? DataType::kInt64 : DataType::kUint64;
}

// Someone else's dense array, in row-major order. The writer reads it only during the call.
struct ArrayView {
  ArrayView(const void* elements, DataType element_type, std::vector<int64_t> sizes)
      : data(elements), type(element_type), shape(std::move(sizes)) {}

  template <class T>
  ArrayView(const T* elements, std::vector<int64_t> sizes)
      : ArrayView(elements, DataTypeOf<T>(), std::move(sizes)) {}

  template <class T>
  ArrayView(const std::vector<T>& elements)
      : ArrayView(elements.data(), {static_cast<int64_t>(elements.size())}) {}

  const void* data;
  DataType type;
  std::vector<int64_t> shape;
};

}  // namespace tensorglass
