// Reads the frame that TensorBoard's Beholder left in plugins/beholder. Its pickles are never opened.
#pragma once

#include <string>

#include "base/result.h"
#include "live/tensor.h"

namespace tensorglass::live {

inline constexpr std::string_view kBeholderFrameFile = "frame.summary";

// A failure is a clause that says why.
Result<Snapshot> ReadBeholderFrame(const std::string& path);

}  // namespace tensorglass::live
