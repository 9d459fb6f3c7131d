#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"
#include "cli/demo/tape.h"
#include "model/capture.h"
#include "tensorglass/array_view.h"

namespace tensorglass::demo {

inline constexpr std::string_view kFramework = "tensorglass demo";
inline constexpr std::string_view kCaptureMode = "op by op";

// It refers to the tape's values.
StepCapture CaptureOf(const Tape& tape, int64_t step, double wall_time);

// Adds what the step hands back, which must outlast the capture.
void AddResult(StepCapture& capture, std::string_view name, const ArrayView& values);

// Saves the recording of a step whose loss is not finite, where a hook would in that run.
IoResult<void> SaveCapture(const Tape& tape, const std::string& run_folder, int64_t step, double wall_time);

}  // namespace tensorglass::demo
