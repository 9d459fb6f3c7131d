#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "server/records.h"

namespace tensorglass::cli {
namespace {

constexpr std::chrono::seconds kPatience{5};

std::string ExplainAbsence(pid_t pid, const std::vector<ServerRecord>& out_of_sight) {
  for (const ServerRecord& server : out_of_sight) {
    if (server.process.pid != pid) continue;
    return fmt::format("Server {} was started on another host or in another container ({}). Stop it there.",
                       pid, server.process.host);
  }
  return fmt::format("No server of yours has the pid {}. `tensorglass list` shows those that run.", pid);
}

}  // namespace

int Execute(const StopArguments& arguments) {
  const Result<RecordFolder> folder = RecordFolder::OfThisUser();
  if (!folder) return Fail(kFailure, folder.error());
  const Result<RecordedServers> servers = folder->Read();
  if (!servers) return Fail(kFailure, servers.error());

  std::vector<ServerRecord> chosen = servers->running;
  if (arguments.pid) {
    std::erase_if(chosen, [&](const ServerRecord& server) { return server.process.pid != *arguments.pid; });
    if (chosen.empty()) return Fail(kFailure, ExplainAbsence(*arguments.pid, servers->out_of_sight));
  } else if (chosen.size() > 1 && !arguments.all) {
    return Fail(kUsageError, fmt::format("{} are running. Give a pid from `tensorglass list`, or --all.",
                                         CountOf(chosen.size(), "server")));
  }
  if (chosen.empty()) PrintMessage("No server is running.");

  int status = 0;
  for (const ServerRecord& server : chosen) {
    if (const Result<void> ended = EndProcess(server.process, kPatience); !ended) {
      status = Fail(kFailure, ended.error());
      continue;
    }
    folder->Remove(server);  // A server that had to be killed has not.
    PrintMessage(fmt::format("Stopped server {}, which showed {}.", server.process.pid, server.Logdir()));
  }
  return status;
}

}  // namespace tensorglass::cli
