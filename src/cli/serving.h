// What `serve`, `start` and `demo` share.
#pragma once

#include <chrono>
#include <csignal>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "server/server.h"

namespace tensorglass::cli {

inline constexpr std::string_view kOpenToAllWarning =
    "Anyone who can reach this address can read these logs.";

// Takes over Ctrl+C, SIGTERM and SIGHUP. Make it before any thread, since threads inherit which signals they
// take.
class StopSignals {
 public:
  StopSignals();

  // Returns whether one came within `timeout`.
  bool Wait(std::chrono::milliseconds timeout) const;

 private:
  sigset_t signals_{};
};

// Prints the address once the server is listening and listed.
Result<std::unique_ptr<Server>> StartAndAnnounce(const std::vector<std::string>& paths,
                                                 const ServerOptions& options);

}  // namespace tensorglass::cli
