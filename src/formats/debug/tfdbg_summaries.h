// The short vectors that TensorFlow's debuggers dump in place of a tensor. Each `message` is a TensorProto; a
// malformed one throws protozero::exception. A vector of the wrong length tells nothing.
#pragma once

#include <cstdint>
#include <string_view>

#include "model/dump.h"

namespace tensorglass::tfdbg {

// Debugger V2's TensorDebugMode.
enum class Mode : uint8_t {
  kUnspecified,
  kNoTensor,
  kCurtHealth,
  kConciseHealth,
  kFullHealth,
  kShape,
  kFullNumerics,
  kFullTensor,
  kThreeSlots,
};
Mode ModeOf(int64_t number);
std::string_view NameOf(Mode mode);

// These two take FULL_TENSOR too.
Flaws FlawsInMode(Mode mode, std::string_view message);
TensorFacts FactsInMode(Mode mode, std::string_view message);

// Of tfdbg v1's debug ops.
TensorFacts FactsOfNumericSummary(std::string_view message);
TensorFacts FactsOfNanCount(std::string_view message);

}  // namespace tensorglass::tfdbg
