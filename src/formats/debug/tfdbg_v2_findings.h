#pragma once

#include <vector>

#include "formats/debug/tfdbg_v2_files.h"

namespace tensorglass::tfdbg::v2 {

// What is damaged or missing in one process's files. A record that is being written is neither.
std::vector<Finding> FindProblems(const FileSet& set);

}  // namespace tensorglass::tfdbg::v2
