#pragma once

#include <string>
#include <vector>

namespace tensorglass {

// A few folders with event files above or beside `path`, nearest first, for someone who named the wrong one.
// `path` is absolute and need not exist. The search is bounded, so it may miss some.
std::vector<std::string> FindNearbyLogs(const std::string& path);

}  // namespace tensorglass
