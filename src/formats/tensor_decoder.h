// Decodes TensorProto (tensorflow/core/framework/tensor.proto), from raw content or a typed list.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "formats/event.h"
#include "model/summaries.h"

namespace tensorglass {

inline constexpr int64_t kStringDataType = 7;

// A failure of any of these is a clause that says why.
Result<DenseTensor> DecodeDenseTensor(const SummaryValue& value);
Result<DenseTensor> DecodeStringTensor(const SummaryValue& value);

// Fails for strings and complex numbers.
Result<std::vector<double>> ElementsAsDoubles(const DenseTensor& tensor);

}  // namespace tensorglass
