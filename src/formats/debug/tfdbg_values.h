// Whole tensors as TensorFlow's debuggers dump them. Each `message` is a TensorProto; a malformed one throws
// protozero::exception.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"
#include "model/dump.h"

namespace tensorglass::tfdbg {

inline constexpr int64_t kFloat64Type = 2;

struct RawTensor {
  int64_t dtype = 0;
  std::string_view content;  // Empty if the elements are listed, or missing.
};
RawTensor ViewTensor(std::string_view message);

Flaws FlawsOfValue(std::string_view message);
TensorFacts FactsOfValue(std::string_view message);
// As Dump::Value gives it.
Result<DenseTensor> RealValue(std::string_view message);

}  // namespace tensorglass::tfdbg
