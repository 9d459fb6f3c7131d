#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace tensorglass {

// Makes a file that only this user can read. It follows no link and overwrites nothing, so the folder may be
// one that others can write to. A failure leaves no file.
IoResult<void> CreatePrivateFile(const std::string& path, std::string_view content);

}  // namespace tensorglass
