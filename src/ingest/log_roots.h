#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace tensorglass {

// A log folder, or a single event file, that the user named.
struct LogRoot {
  std::string path;   // Absolute.
  std::string label;  // Starts the names of its runs. Empty when it is the only root.
};

// Expands `~`, drops repeats, and labels each root with the shortest end of its path that tells it from the
// others. The paths need not exist.
Result<std::vector<LogRoot>> MakeLogRoots(const std::vector<std::string>& paths);

enum class EventFileName {
  kNo,
  kYes,
  kTemporary,  // A copy in progress, or a hidden file. Reading it would show its points twice.
};

EventFileName ClassifyFileName(std::string_view name);

}  // namespace tensorglass
