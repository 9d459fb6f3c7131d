// A breakpoint's condition as it is typed: TEST [REGEX] [above X] [below X].
#pragma once

#include <string>
#include <vector>

#include "live/condition.h"

namespace tensorglass::cli::prompt {

// Takes at least one word. Throws CommandError.
live::Condition ReadCondition(const std::vector<std::string>& words);

std::string Spell(const live::Condition& condition);

}  // namespace tensorglass::cli::prompt
