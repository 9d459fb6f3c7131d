#include <fmt/format.h>

#include "analysis/diagnose.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/load.h"

namespace tensorglass::cli {
namespace {

std::string FormatReport(const Store& store, const std::vector<Finding>& findings) {
  std::string report;
  for (const Finding& finding : findings) report += FormatFinding(finding) + "\n";

  const std::vector<SharedRun> runs = store.Runs();
  uint64_t files = 0;
  uint64_t series = 0;
  for (const SharedRun& run : runs) {
    files += run->files().size();
    series += run->scalar_tags().size();
  }
  return report + fmt::format("Checked {} in {}, with {} scalar series: {}.\n", CountOf(files, "event file"),
                              CountOf(runs.size(), "run"), series,
                              findings.empty() ? "no problem found" : CountOf(findings.size(), "finding"));
}

}  // namespace

int Execute(const DoctorArguments& arguments) {
  const Result<std::vector<LogRoot>> roots = MakeLogRoots(arguments.paths);
  if (!roots) return Fail(kFailure, roots.error());
  Store store;
  LoadOnce(store, *roots);

  const std::vector<Finding> findings = Diagnose(store, *roots);
  const Result<void> printed =
      PrintResult(arguments.as_json ? FindingsToJson(findings) + "\n" : FormatReport(store, findings));
  if (!printed) return Fail(kFailure, printed.error());
  return HasError(findings) ? kFailure : 0;
}

}  // namespace tensorglass::cli
