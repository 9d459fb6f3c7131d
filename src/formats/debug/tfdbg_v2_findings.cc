#include "formats/debug/tfdbg_v2_findings.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include <fmt/format.h>

#include "base/clock.h"

namespace tensorglass::tfdbg::v2 {
namespace {

// TensorFlow may hold the rest of a record back for as long as it runs, so this is only a guess.
constexpr double kAbandonedAfterSeconds = 600;
// It makes the six files within a moment, and so does a copy.
constexpr double kCompleteAfterSeconds = 60;
constexpr size_t kDefaultBufferSize = 1000;
constexpr std::string_view kDamageFix =
    "Every intact record was read. If the dump is a copy, copy it again; otherwise check the disk.";

void DescribeFile(const FileProgress& progress, bool is_set_complete, std::vector<Finding>& out) {
  const auto add = [&](Problem problem, std::string message, std::string_view fix) {
    out.push_back({problem, progress.path, std::move(message), std::string(fix)});
  };
  const ReadOutcome& outcome = progress.outcome;
  if (outcome.error && !IsMissing(outcome.error)) {
    out.push_back(DescribeIoError(progress.path, outcome.error));
  } else if (outcome.error && is_set_complete) {
    add(problems::kDamagedDump, "This file of a Debugger V2 dump is missing.",
        "Copy all six files of the dump.");
  }
  if (!outcome.damage.empty()) {
    add(problems::kDamagedDump,
        fmt::format("Records fail their checksums in {}, the first at byte offset {}.",
                    CountOf(outcome.damage.size(), "place"), outcome.damage.front().begin),
        kDamageFix);
  }
  if (progress.bad_records > 0) {
    add(problems::kDamagedDump,
        fmt::format("Skipped {} with a sound checksum but not what this file should hold, the first at byte "
                    "offset {}.",
                    CountOf(progress.bad_records, "record"), progress.first_bad_offset),
        "Keep the names that TensorFlow gave the dump's files.");
  }
  if (outcome.tail == Tail::kDamaged) {
    add(problems::kDamagedDump,
        fmt::format("A record at byte offset {} fails its checksum, and no intact one follows.", outcome.end),
        kDamageFix);
  } else if (outcome.tail == Tail::kIncomplete &&
             UnixSeconds() - progress.file->status().modified > kAbandonedAfterSeconds) {
    add(problems::kIncompleteRecord,
        "The file ends inside a record and is no longer being written. All earlier records were read.",
        "Have the job end with tf.debugging.experimental.disable_dump_debug_info(). If the file is a copy, "
        "copy "
        "it again.");
  }
}

// Each op of a function runs once a call, so one that was traced less often has lost traces. Calls after the
// last trace do not count: theirs may be on their way.
bool HasCallsWithoutTraces(const Executions& executions, const Traces& traces) {
  if (traces.records().empty()) return false;
  StringMap<uint64_t> calls;
  for (const Executions::Execution& execution : executions.records()) {
    if (executions.IsCall(execution) && execution.time < traces.records().back().time)
      ++calls[executions.sites()[execution.site].graph];
  }
  std::map<std::tuple<std::string_view, std::string_view, uint16_t>, uint64_t> counts;
  for (const Traces::Site& site : traces.sites()) counts[{site.graph, site.op, site.slot}] += site.count;
  const Traces::Site& last = traces.sites()[traces.records().back().site];
  --counts[{last.graph, last.op, last.slot}];
  return std::ranges::any_of(counts, [&](const auto& entry) {
    const auto called = calls.find(std::get<0>(entry.first));
    return called != calls.end() && entry.second < called->second;
  });
}

// A frame is written only for an op that runs or is created, and is never dropped.
bool HasFramesOfLostExecutions(const FileSet& set) {
  const Executions& executions = set.executions->contents;
  const ReadOutcome& graphs = set.graphs->progress.outcome;
  if (executions.records().empty() || !graphs.anchor || graphs.tail != Tail::kNone) return false;
  std::unordered_set<FrameId> used;
  for (const Executions::Site& site : executions.sites()) used.insert(site.stack.begin(), site.stack.end());
  for (const GraphOp& op : set.graphs->contents.ops) used.insert(op.stack.begin(), op.stack.end());
  return std::ranges::any_of(set.frames->contents.frames, [&](const auto& frame) {
    return frame.second.time < executions.records().front().time && !used.contains(frame.first);
  });
}

// No record tells of the ring buffer, so its work has to be inferred.
std::string_view FindGap(const FileSet& set) {
  const Executions& executions = set.executions->contents;
  const Traces& traces = set.traces->contents;
  if (HasCallsWithoutTraces(executions, traces)) return "Some function calls lack their traces";
  if (HasFramesOfLostExecutions(set)) return "The first eager ops are missing";
  // A file that is still being flushed in blocks may hold so many by chance, but then it ends in mid-record.
  const auto is_full = [](const auto& file) {
    return file->contents.records().size() == kDefaultBufferSize &&
           file->progress.outcome.tail == Tail::kNone;
  };
  return is_full(set.traces) || is_full(set.executions) ? "The dump holds just as many records as its buffer"
                                                        : "";
}

}  // namespace

std::vector<Finding> FindProblems(const FileSet& set) {
  const std::vector<const FileProgress*> files = set.AllProgress();
  const bool is_complete = std::ranges::all_of(files, [](const FileProgress* progress) {
    return !progress->file || UnixSeconds() - progress->file->status().modified > kCompleteAfterSeconds;
  });
  std::vector<Finding> findings;
  for (const FileProgress* progress : files) DescribeFile(*progress, is_complete, findings);
  // Damage would explain a gap just as well.
  const bool is_damaged = std::ranges::any_of(
      findings, [](const Finding& finding) { return finding.problem.severity != Severity::kInfo; });
  if (const std::string_view gap = is_damaged ? "" : FindGap(set); !gap.empty()) {
    findings.push_back(
        {problems::kDumpHasGaps, set.executions->progress.path,
         fmt::format("{}. TensorFlow keeps only the newest records, so the first bad tensor may be among "
                     "those that it dropped.",
                     gap),
         "Pass circular_buffer_size=-1 to enable_dump_debug_info."});
  }
  return findings;
}

}  // namespace tensorglass::tfdbg::v2
