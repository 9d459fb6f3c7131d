// Tells one process from every other, although pids are reused and home folders are shared between hosts.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <string>

#include "base/result.h"

namespace tensorglass {

struct ProcessIdentity {
  std::string host;
  std::string machine_id;  // Empty where the system has none.
  std::string boot_id;
  uint64_t pid_namespace = 0;
  pid_t pid = 0;
  uint64_t start_ticks = 0;  // Since boot.
};

// Of a process that runs here now.
Result<ProcessIdentity> IdentifyProcess(pid_t pid);

enum class ProcessState {
  kRunning,
  kEnded,
  kOutOfSight,  // On another host or in another container, where its pid means something else.
};

ProcessState StateOf(const ProcessIdentity& process);

// Sends SIGTERM, then SIGKILL if it outlasts `patience`, and returns once it has ended. No other process is
// ever signalled.
Result<void> EndProcess(const ProcessIdentity& process, std::chrono::milliseconds patience);

}  // namespace tensorglass
