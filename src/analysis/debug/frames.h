// Tells the user's code from the frameworks' in a stack.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/dump.h"

namespace tensorglass::debug {

bool IsUsersFile(std::string_view file);

// The innermost frame in a file of the user's; failing that, in any package that is not a framework.
std::optional<StackFrame> FindUsersFrame(std::span<const StackFrame> stack);

}  // namespace tensorglass::debug
