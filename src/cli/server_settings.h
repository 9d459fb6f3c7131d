#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"

namespace tensorglass::cli {

// Takes the token from the environment, since anyone can read a command line. Also admits the host of a
// notebook proxy whose full address is given there.
void ReadServerEnvironment(ServerOptions& options);

// Equal for two servers that show the same logs in the same way, however the paths were spelt. Empty if the
// paths are not valid.
std::string DescribeSettings(const ServeArguments& arguments, const std::vector<std::string>& flags);

}  // namespace tensorglass::cli
