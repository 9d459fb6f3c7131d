// tensorglass's own debug captures. docs/captures.md describes the format.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"
#include "model/capture.h"

namespace tensorglass {

inline constexpr std::string_view kCaptureEnding = ".tgcapture";
// Within a run's plugins/tensorglass.
inline constexpr std::string_view kCapturesFolder = "captures";

// Makes its folder if need be. A reader sees the whole file or none of it.
IoResult<void> WriteCapture(const std::string& path, const StepCapture& capture);

// The file stays open, so the dump outlasts its deletion.
Result<std::shared_ptr<const Dump>> OpenCapture(const std::string& path);

// What a list of captures shows, which is read without the rest.
struct CaptureHeading {
  int64_t step = 0;
  std::string label;
  double wall_time = 0;
  std::string reason;
};
Result<CaptureHeading> ReadCaptureHeading(const std::string& path);

}  // namespace tensorglass
