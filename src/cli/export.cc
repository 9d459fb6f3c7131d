#include "analysis/export.h"

#include <unistd.h>

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "analysis/diagnose.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/load.h"

namespace tensorglass::cli {
namespace {

bool Matches(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

std::vector<SeriesKey> SelectSeries(const Store& store, const RE2& run_pattern, const RE2& tag_pattern) {
  std::vector<SeriesKey> keys;
  for (const SharedRun& run : store.Runs()) {
    if (!Matches(run->name(), run_pattern)) continue;
    std::vector<std::pair<std::string_view, TagId>> tags;
    for (const TagId tag : run->scalar_tags()) {
      const std::string_view name = store.tags().Name(tag);
      if (Matches(name, tag_pattern)) tags.emplace_back(name, tag);
    }
    std::ranges::sort(tags, NaturalLess, [](const auto& entry) { return entry.first; });
    for (const auto& [name, tag] : tags) keys.push_back({run, tag});
  }
  return keys;
}

Result<void> PrintSeries(const Store& store, const std::vector<SeriesKey>& keys, ExportFormat format) {
  Exporter exporter(store.tags(), keys, format);
  ProgressLine line;
  const bool shows_progress = isatty(STDOUT_FILENO) == 0;  // On a terminal it would garble the result.
  std::string text;
  for (bool more = true; more; text.clear()) {
    more = exporter.AppendMore(text);
    if (Result<void> printed = PrintResult(text); !printed) return printed;
    if (shows_progress)
      line.Update(fmt::format("Writing: series {} of {}", exporter.series_done(), keys.size()));
  }
  return {};
}

// Points may be missing because something could not be opened, as opposed to being damaged.
bool IsAccessFailure(const Finding& finding) {
  return finding.problem == problems::kPathNotFound || finding.problem == problems::kPermissionDenied ||
         finding.problem == problems::kUnreadable;
}

}  // namespace

int Execute(const ExportArguments& arguments) {
  const RE2 run_pattern(arguments.run_pattern, RE2::Quiet);
  const RE2 tag_pattern(arguments.tag_pattern, RE2::Quiet);
  for (const auto& [flag, pattern] : {std::pair("--run", &run_pattern), std::pair("--tag", &tag_pattern)}) {
    if (pattern->ok()) continue;
    return Fail(kUsageError,
                fmt::format("{} is not a regular expression: {}. Put a backslash before a character "
                            "that stands for itself.",
                            flag, pattern->error()));
  }
  const Result<std::vector<LogRoot>> roots = MakeLogRoots(arguments.paths);
  if (!roots) return Fail(kFailure, roots.error());
  Store store;
  LoadOnce(store, *roots);

  const std::vector<SeriesKey> keys = SelectSeries(store, run_pattern, tag_pattern);
  const std::vector<Finding> findings = Diagnose(store, *roots);
  for (const Finding& finding : findings) {
    if (finding.problem.severity != Severity::kInfo || keys.empty()) PrintFinding(finding);
  }
  const bool is_incomplete = std::ranges::any_of(findings, IsAccessFailure);
  if (keys.empty() && is_incomplete) return kFailure;
  if (keys.empty() && !(arguments.run_pattern.empty() && arguments.tag_pattern.empty())) {
    PrintMessage(
        "No scalar series matches --run and --tag. Each is a regular expression, searched for in the name.");
  }
  if (const Result<void> printed = PrintSeries(store, keys, arguments.format); !printed) {
    return Fail(kFailure, printed.error());
  }
  return is_incomplete ? kFailure : 0;
}

}  // namespace tensorglass::cli
