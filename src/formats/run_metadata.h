// TensorFlow's RunMetadata: step statistics and partition graphs. The cost graph is ignored, and so is
// whatever repeats work that is recorded elsewhere: the host tracer, and a GPU's streams when it has
// `stream:all`.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/result.h"
#include "model/step_trace.h"

namespace tensorglass {

Result<StepTrace> DecodeRunMetadata(std::string_view message);

// The number of records under each device's name, pseudo-devices included. It decodes none of them.
Result<std::map<std::string, size_t>> CountTraceRecords(std::string_view message);

}  // namespace tensorglass
