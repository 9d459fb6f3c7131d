#pragma once

#include <string>
#include <vector>

#include "base/finding.h"
#include "ingest/log_roots.h"
#include "store/store.h"

namespace tensorglass {

// Everything that is missing, skipped or damaged, gravest first. If loading is done and there is no scalar,
// at least one finding says why. It reads no graph; GraphDoctor adds what those tell.
std::vector<Finding> Diagnose(const Store& store, const std::vector<LogRoot>& roots);

void SortBySeverity(std::vector<Finding>& findings);
bool HasError(const std::vector<Finding>& findings);

std::string FindingsToJson(const std::vector<Finding>& findings);

}  // namespace tensorglass
