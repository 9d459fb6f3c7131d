#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "base/result.h"
#include "storage/descriptor.h"

namespace tensorglass::cli {

// Returns an exit status. It calls its argument once it is ready.
using BackgroundWork = std::function<int(const std::function<void()>& report_ready)>;

// Runs `work` in a process with its own session, which keeps no descriptor of this one and prints to `log`.
// Returns its pid once it is ready, or else how it ended. Call it before this process starts any thread.
Result<pid_t> RunInBackground(const BackgroundWork& work, const Descriptor& log);

}  // namespace tensorglass::cli
