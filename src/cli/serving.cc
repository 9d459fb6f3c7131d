#include "cli/serving.h"

#include <utility>

#include <fmt/format.h>

#include "cli/console.h"

namespace tensorglass::cli {

StopSignals::StopSignals() {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  // A launcher may close the pipe once it has read the address.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
}

bool StopSignals::Wait(std::chrono::milliseconds timeout) const {
  const timespec limit{timeout.count() / 1000, timeout.count() % 1000 * 1'000'000};
  return sigtimedwait(&signals_, nullptr, &limit) > 0;
}

Result<std::unique_ptr<Server>> StartAndAnnounce(const std::vector<std::string>& paths,
                                                 const ServerOptions& options) {
  Result<std::vector<LogRoot>> roots = MakeLogRoots(paths);
  if (!roots) return Failure(roots.error());
  Result<std::unique_ptr<Server>> server = Server::Start(std::move(*roots), options);
  if (!server) return server;
  PrintMessage(
      fmt::format("tensorglass {} at {} (Press CTRL+C to quit)", TENSORGLASS_VERSION, (*server)->Url()));
  if (!(*server)->is_loopback()) PrintMessage("Anyone who can reach this address can read these logs.");
  return server;
}

}  // namespace tensorglass::cli
