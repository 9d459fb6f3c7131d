#include "cli/serving.h"

#include <utility>

#include <fmt/format.h>

#include "cli/console.h"

namespace tensorglass::cli {

StopSignals::StopSignals() {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  // Under nohup it is ignored, and must stay so. Once blocked, even an ignored signal can be waited for.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaddset(&signals_, SIGHUP);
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
  const std::vector<std::string> warnings = (*server)->Publish(options.launch);
  PrintMessage(
      fmt::format("tensorglass {} at {} (Press CTRL+C to quit)", TENSORGLASS_VERSION, (*server)->Url()));
  if (!(*server)->is_loopback()) PrintMessage(kOpenToAllWarning);
  for (const std::string& warning : warnings) PrintMessage(warning);
  return server;
}

}  // namespace tensorglass::cli
