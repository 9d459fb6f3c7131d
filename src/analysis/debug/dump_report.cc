// Describes a dump as a whole: its steps, its timeline and its source files.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analysis/debug/frames.h"
#include "analysis/debug/report.h"
#include "base/text.h"
#include "formats/debug/health_json.h"

namespace tensorglass::debug {
namespace {

constexpr size_t kMostAlerts = 100;
constexpr size_t kMostTensorsALine = 10;
// Stacks are slow to make, and an eager program is one step of any length.
constexpr size_t kMostStacks = 20'000;

int Gravity(Blame blame) { return blame == Blame::kOrigin ? 4 : static_cast<int>(blame); }
Blame Worse(Blame one, Blame other) { return Gravity(one) < Gravity(other) ? other : one; }

// The tensors whose stacks are looked at: origins, then the others at fault, then the rest.
std::vector<TensorId> TensorsToTrace(const Case& subject, size_t step) {
  std::vector<TensorId> tensors;
  const std::vector<DumpedStep>& steps = subject.dump.index().steps;
  if (step >= steps.size()) return tensors;
  for (const Blame blame : {Blame::kOrigin, Blame::kInherited, Blame::kAllowed, Blame::kNone}) {
    for (TensorId id = steps[step].begin; id < steps[step].end && tensors.size() < kMostStacks; ++id) {
      if (subject.verdict.blame[id] == blame) tensors.push_back(id);
    }
  }
  return tensors;
}

Json DescribeSteps(const Case& subject) {
  Json steps = Json::array();
  for (const DumpedStep& step : subject.dump.index().steps) {
    size_t bad = 0;
    for (TensorId id = step.begin; id < step.end; ++id) bad += subject.verdict.IsAtFault(id) ? 1 : 0;
    steps.push_back({{"index", steps.size()},
                     {"number", step.number},
                     {"label", step.label},
                     {"wall_time", step.wall_time},
                     {"begin", step.begin},
                     {"end", step.end},
                     {"bad", bad}});
  }
  return steps;
}

}  // namespace

Json DescribeDump(const Case& subject) {
  const DumpIndex& index = subject.dump.index();
  const Verdict& verdict = subject.verdict;
  Json findings = Json::array();
  for (const Finding& finding : index.findings) {
    findings.push_back({{"code", finding.problem.code},
                        {"severity", SeverityName(finding.problem.severity)},
                        {"path", EscapeInvalidUtf8(finding.path)},
                        {"message", finding.message},
                        {"fix", finding.fix}});
  }
  Json alerts = Json::array();
  for (size_t i = 0; i < std::min(verdict.origins.size(), kMostAlerts); ++i)
    alerts.push_back(DescribeRow(subject, verdict.origins[i]));
  const auto is_measured = [](const DumpedTensor& tensor) { return tensor.flaws != flaws::kNotMeasured; };
  return {{"kind", kDumpKindNames[static_cast<size_t>(index.kind)]},
          {"mode", index.mode},
          {"framework", index.framework},
          {"reason", index.reason},
          {"notes", index.notes},
          {"findings", std::move(findings)},
          {"allowance",
           {{"ops", verdict.allowance.ops}, {"negative_infinity", verdict.allowance.negative_infinity}}},
          {"tensor_count", index.tensors.size()},
          {"is_measured", std::ranges::any_of(index.tensors, is_measured)},
          {"step_count", index.steps.size()},
          {"steps", DescribeSteps(subject)},
          {"first_bad", DescribeFirstBad(subject)},
          {"alerts", std::move(alerts)},
          {"alert_count", verdict.origins.size()}};
}

Json DescribeTimeline(const Case& subject, TensorId begin, TensorId end, size_t bins) {
  const std::vector<DumpedTensor>& tensors = subject.dump.index().tensors;
  end = std::min(end, static_cast<TensorId>(tensors.size()));
  begin = std::min(begin, end);
  const uint64_t length = end - begin;
  bins = std::min<size_t>(bins, length);
  Json parts = Json::array();
  for (size_t bin = 0; bin < bins; ++bin) {
    const TensorId from = begin + static_cast<TensorId>(length * bin / bins);
    const TensorId to = begin + static_cast<TensorId>(length * (bin + 1) / bins);
    Blame worst = Blame::kNone;
    Flaws flaws = 0;
    TensorId first = from;
    for (TensorId id = from; id < to; ++id) {
      if (subject.verdict.IsAtFault(id) && !subject.verdict.IsAtFault(first)) first = id;
      worst = Worse(worst, subject.verdict.blame[id]);
      flaws |= tensors[id].flaws;
    }
    parts.push_back({{"begin", from},
                     {"end", to},
                     {"blame", kBlameNames[static_cast<size_t>(worst)]},
                     {"flaws", FlawsToJson(flaws)},
                     {"first", first}});
  }
  return {{"begin", begin}, {"end", end}, {"bins", std::move(parts)}};
}

Json ListSources(const Case& subject, size_t step) {
  // By whether it is a library's, so that the user's come first.
  std::map<std::pair<bool, std::string>, size_t> counts;
  for (const TensorId tensor : TensorsToTrace(subject, step)) {
    std::set<std::string> files;
    for (StackFrame& frame : subject.dump.Stack(tensor)) files.insert(std::move(frame.file));
    for (const std::string& file : files) ++counts[{!IsUsersFile(file), file}];
  }
  Json files = Json::array();
  for (const auto& [key, count] : counts) {
    const auto& [is_library, file] = key;
    files.push_back({{"file", file},
                     {"is_user", !is_library},
                     {"has_source", subject.dump.Source(file) != nullptr},
                     {"ops", count}});
  }
  return {{"files", std::move(files)}};
}

Result<Json> DescribeSource(const Case& subject, std::string_view file, size_t step) {
  const std::vector<std::string>* lines = subject.dump.Source(file);
  if (lines == nullptr)
    return Failure(EscapeInvalidUtf8(
        fmt::format("This dump does not hold the text of \"{}\". Open that file in an editor.", file)));
  struct Mark {
    size_t count = 0;
    Blame worst = Blame::kNone;
    Json tensors = Json::array();
  };
  const DumpIndex& index = subject.dump.index();
  std::map<int64_t, Mark> marks;
  for (const TensorId id : TensorsToTrace(subject, step)) {
    std::set<int64_t> called_from;
    for (const StackFrame& frame : subject.dump.Stack(id)) {
      if (frame.file == file) called_from.insert(frame.line);
    }
    for (const int64_t line : called_from) {
      Mark& mark = marks[line];
      mark.worst = Worse(mark.worst, subject.verdict.blame[id]);
      if (++mark.count > kMostTensorsALine) continue;
      const DumpedTensor& tensor = index.tensors[id];
      mark.tensors.push_back(
          {{"id", id}, {"name", fmt::format("{}:{}", index.ops[tensor.op].name, tensor.slot)}});
    }
  }
  Json marked = Json::array();
  for (const auto& [line, mark] : marks) {
    marked.push_back({{"line", line},
                      {"count", mark.count},
                      {"blame", kBlameNames[static_cast<size_t>(mark.worst)]},
                      {"tensors", mark.tensors}});
  }
  return Json{{"file", file}, {"lines", *lines}, {"marks", std::move(marked)}};
}

}  // namespace tensorglass::debug
