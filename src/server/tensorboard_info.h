// The file by which TensorBoard's notebook extension finds a server that it launched, or can reuse.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "server/records.h"

namespace tensorglass {

// The extension computes the same from what it launched, and waits for a file with exactly these bytes.
std::string TensorBoardCacheKey(const std::vector<std::string>& arguments, std::string_view working_folder);

// Returns the file's path. `arguments` are those of this process, without the program's name.
Result<std::string> WriteTensorBoardInfo(const ServerRecord& server,
                                         const std::vector<std::string>& arguments, std::string_view version);

// Leaves a file that a later process with the same pid has written.
void RemoveTensorBoardInfo(const ServerRecord& server);

}  // namespace tensorglass
