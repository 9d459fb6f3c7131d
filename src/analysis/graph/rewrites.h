#pragma once

#include <vector>

#include "analysis/graph/outcome.h"
#include "analysis/graph/step_values.h"

namespace tensorglass {

// Gives each optimised node that has no rewrite yet the one that the trace shows, and the op that did its
// work.
void ExplainRewrites(const MatchedStep& step, const StepValues& values, std::vector<Outcome>& outcomes);

}  // namespace tensorglass
