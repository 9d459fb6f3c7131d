#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "storage/remote/credential_inputs.h"

namespace tensorglass::remote {

// Into words, with a shell's quoting. Empty if a quote is left open.
std::vector<std::string> SplitCommand(std::string_view command);

// What the command prints. It is split as above, and no shell runs it. The failure
// is a clause, "`vault` ended with status 1", and holds none of the command's arguments or output.
Result<std::string> RunCredentialProcess(std::string_view command, const Environment& environment,
                                         std::chrono::seconds time_limit);

}  // namespace tensorglass::remote
