#pragma once

#include <cstddef>
#include <string>

namespace tensorglass {

// The cores that this process may run on, which under a cluster's scheduler can be few of the machine's.
size_t AvailableCores();

std::string HostName();

}  // namespace tensorglass
