#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "model/health.h"

namespace tensorglass {

// `bytes` are elements of the real type `type`, as TensorFlow numbers them. They need not be aligned.
TensorHealth MeasureHealth(int64_t type, std::string_view bytes);
TensorHealth MeasureHealth(std::span<const double> values);

}  // namespace tensorglass
