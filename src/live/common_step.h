// Ranks that exchange gradients must pause at one step: the first to pause would keep the others from
// finishing theirs. They cannot be asked to agree, so the viewer chooses a step that none has reached.
#pragma once

#include <span>
#include <vector>

#include "live/debug_messages.h"

namespace tensorglass::live {

// The command for each worker. Those that do not move in step with another get it as it is.
std::vector<Command> ShareCommand(const Command& command, std::span<const DebugStatus> workers);

}  // namespace tensorglass::live
