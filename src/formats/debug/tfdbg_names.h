// How TensorFlow's debuggers name their files and folders.
#pragma once

#include <string_view>

#include "base/text.h"

namespace tensorglass::tfdbg {

inline constexpr std::string_view kV1Prefix = "_tfdbg_";
inline constexpr std::string_view kV2Prefix = "tfdbg_events.";

// "run_1798171698123456_3": microseconds since 1970, and a counter. People name their runs with less.
inline bool IsRunFolderName(std::string_view name) {
  constexpr size_t kMicrosecondDigits = 16;
  if (TakeUntil(name, '_') != "run") return false;
  const std::string_view time = TakeUntil(name, '_');
  return time.size() == kMicrosecondDigits && ParseNumber<uint64_t>(time) && ParseNumber<uint64_t>(name);
}

}  // namespace tensorglass::tfdbg
