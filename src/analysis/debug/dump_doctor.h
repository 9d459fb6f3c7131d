#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "analysis/debug/dump_library.h"
#include "base/finding.h"

namespace tensorglass::debug {

// Opens each dump to say what is damaged or missing in it, which takes too long to do unasked.
std::vector<Finding> DiagnoseDumps(const std::vector<ListedDump>& dumps,
                                   const std::function<void(size_t done)>& on_progress);

}  // namespace tensorglass::debug
