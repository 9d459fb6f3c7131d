#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace tensorglass::cli {

// Replaces the file whole or not at all. It keeps a link and the permissions, and touches no neighbour.
Result<void> SaveUsersFile(const std::string& path, std::string_view bytes);

}  // namespace tensorglass::cli
