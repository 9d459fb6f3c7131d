#pragma once

#include <string>

#include "base/result.h"

namespace tensorglass {

// The absolute form of a folder to write logs to, with `~` expanded. Refuses a URL, even one whose
// slashes a path library has collapsed.
Result<std::string> ResolveLogFolder(const std::string& given);

}  // namespace tensorglass
