#include "writer/arrays.h"

#include <cstring>

#include "base/bytes.h"
#include "base/vectorized.h"
#include "formats/dtype.h"

namespace tensorglass {
namespace {

size_t ElementSize(DataType type) {
  if (type == DataType::kComplex64) return 8;
  if (type == DataType::kComplex128) return 16;
  return FindNumberType(static_cast<int64_t>(type)).value().bytes;
}

TENSORGLASS_VECTORIZED void Widen(const char* __restrict floats, double* __restrict out, size_t count) {
  for (size_t i = 0; i < count; ++i) out[i] = Load<float>(floats + i * sizeof(float));
}

}  // namespace

size_t CountElements(const ArrayView& array) {
  size_t count = 1;
  for (const int64_t size : array.shape) count *= size;
  return count;
}

std::string_view BytesOf(const ArrayView& array) {
  return {static_cast<const char*>(array.data), CountElements(array) * ElementSize(array.type)};
}

bool IsReal(DataType type) { return FindNumberType(static_cast<int64_t>(type)).has_value(); }

void ReadElements(const ArrayView& array, size_t first, std::span<double> out) {
  const NumberType type = FindNumberType(static_cast<int64_t>(array.type)).value();
  const char* bytes = static_cast<const char*>(array.data) + first * type.bytes;
  if (array.type == DataType::kFloat32) {
    Widen(bytes, out.data(), out.size());
  } else if (array.type == DataType::kFloat64) {
    std::memcpy(out.data(), bytes, out.size_bytes());
  } else {
    for (double& element : out) {
      uint64_t bits = 0;
      std::memcpy(&bits, bytes, type.bytes);
      element = type.to_double(bits);
      bytes += type.bytes;
    }
  }
}

}  // namespace tensorglass
