#pragma once

#include <cstdint>
#include <string>

#include "base/result.h"
#include "cli/demo/tape.h"

namespace tensorglass::demo {

// Saves the recording of a step whose loss is not finite, where a hook would in that run.
IoResult<void> SaveCapture(const Tape& tape, const std::string& run_folder, int64_t step, double wall_time);

}  // namespace tensorglass::demo
