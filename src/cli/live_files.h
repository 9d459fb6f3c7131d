#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace tensorglass::cli {

// Saves a frame's one tile: a picture as PNG, or raw values in NumPy's format.
Result<void> SaveTile(std::string_view frame, const std::string& path, bool as_png);

}  // namespace tensorglass::cli
