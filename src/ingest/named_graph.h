// Apart from graph_files.h because it needs libprotobuf, which the Python reader must not bring into a
// process that has a framework's own.
#pragma once

#include <string>

namespace tensorglass {

// Whether a file that the user named is to be taken for a graph rather than for logs.
bool IsMeantAsGraph(const std::string& path);

}  // namespace tensorglass
