// What `serve` and `demo` share.
#pragma once

#include <chrono>
#include <csignal>
#include <memory>
#include <string>
#include <vector>

#include "server/server.h"

namespace tensorglass::cli {

// Takes over Ctrl+C and SIGTERM. Make it before any thread, since threads inherit which signals they take.
class StopSignals {
 public:
  StopSignals();

  // Returns whether one came within `timeout`.
  bool Wait(std::chrono::milliseconds timeout) const;

 private:
  sigset_t signals_{};
};

// Prints the address once the server is listening.
Result<std::unique_ptr<Server>> StartAndAnnounce(const std::vector<std::string>& paths,
                                                 const ServerOptions& options);

}  // namespace tensorglass::cli
