#pragma once

#include <vector>

#include "analysis/graph/matched_step.h"

namespace tensorglass {

// For each node, whether it lies on a side of a condition or loop that the step did not take.
std::vector<bool> FindDeadBranches(const MatchedStep& step);

}  // namespace tensorglass
