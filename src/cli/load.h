#pragma once

#include <vector>

#include "ingest/log_roots.h"
#include "store/store.h"

namespace tensorglass::cli {

// Reads the logs as they are now, showing progress.
void LoadOnce(Store& store, const std::vector<LogRoot>& roots);

}  // namespace tensorglass::cli
