#pragma once

#include <optional>
#include <string>

#include "live/condition.h"
#include "model/capture.h"

namespace tensorglass::demo {

// A sentence on why the condition holds for the step, if it does. As with a hook, NaN is beyond every bound.
std::optional<std::string> WhyItHolds(const live::Condition& condition, const StepCapture& step);

}  // namespace tensorglass::demo
