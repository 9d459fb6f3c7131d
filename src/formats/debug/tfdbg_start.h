// When a tfdbg dump was begun, going by the names in its folder.
#pragma once

#include <string>

namespace tensorglass {

// In Unix seconds, or zero if no name tells. It stays the same as the dump grows and when it is copied.
double StartOfTfdbgDump(const std::string& folder);

}  // namespace tensorglass
