#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/demo/live_run.h"
#include "cli/demo/training.h"
#include "cli/serving.h"
#include "storage/files.h"

namespace tensorglass::cli {
namespace {

namespace fs = std::filesystem;

Result<std::string> MakeTemporaryFolder() {
  std::error_code error;
  std::string path = fs::temp_directory_path(error) / "tensorglass-demo-XXXXXX";
  if (!error && mkdtemp(path.data()) != nullptr) return path;
  return Failure(fmt::format("Cannot make a temporary folder: {}. Name a folder with --logdir.",
                             (error ? error : LastIoError().value()).message()));
}

// The demo's runs must never be mixed into someone's logs.
Result<std::string> CheckEmptyFolder(const std::string& given) {
  const Result<std::vector<LogRoot>> roots = MakeLogRoots({given});
  if (!roots) return Failure(roots.error());
  const std::string& path = roots->front().path;
  if (IsUrl(path)) return Failure("The demo shows live tensors, which need a local folder, not a URL.");
  const IoResult<std::vector<FolderEntry>> entries = ListFolder(path);
  if (!entries || entries->empty()) return path;
  return Failure(fmt::format(
      "{} is not empty. Give the demo a new folder, or show this one with `tensorglass serve`.", path));
}

Result<void> TrainAndServe(const std::string& folder, ServerOptions options, const StopSignals& stop) {
  // The Profile tab opens on the latest trace, which should be the two workers' until the user records one.
  // So the live run traces only its first step, and takes it before they do.
  const demo::Recipe recipe{.width = 96, .keeps_tracing = false};
  Result<demo::Training> live = demo::Training::Start(JoinPath(folder, "live"), recipe, UnixSeconds());
  if (!live) return Failure(live.error());
  live->Step(UnixSeconds());
  if (Result<void> written = demo::WriteFinishedRuns(folder, UnixSeconds()); !written) return written;
  options.tensorboard.data_location = folder;
  live->LogLayout();
  if (Result<void> flushed = live->Flush(); !flushed) return flushed;
  const Result<std::unique_ptr<Server>> server = StartAndAnnounce({{folder}, "", std::move(options)}, stop);
  if (!server) return Failure(server.error());
  PrintMessage(fmt::format("The demo's logs are in {}; the run \"live\" is training now.", folder));

  if (Result<void> trained = demo::LiveRun(std::move(*live), stop).TrainUntilStopped(); !trained)
    return trained;
  (*server)->Withdraw();
  return {};
}

}  // namespace

int Execute(const DemoArguments& arguments) {
  const StopSignals stop;
  const Result<std::string> folder =
      arguments.folder ? CheckEmptyFolder(*arguments.folder) : MakeTemporaryFolder();
  if (!folder) return Fail(kFailure, folder.error());
  const Result<void> served = TrainAndServe(*folder, arguments.server, stop);
  if (!arguments.folder) {
    std::error_code ignored;
    fs::remove_all(*folder, ignored);
  }
  return served ? 0 : Fail(kFailure, served.error());
}

}  // namespace tensorglass::cli
