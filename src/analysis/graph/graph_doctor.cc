#include "analysis/graph/graph_doctor.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "analysis/diagnose.h"
#include "analysis/graph/checks.h"
#include "analysis/graph/graph_findings.h"
#include "analysis/graph/report_builder.h"
#include "base/working_memory.h"
#include "formats/debug/tfdbg_names.h"
#include "model/device_name.h"
#include "model/plugins.h"
#include "storage/files.h"
#include "storage/read_failures.h"

namespace tensorglass {
namespace {

// What a TensorFlow version leaves out, it leaves out of every trace. The findings wait for these checks, so
// a large graph gets fewer.
size_t MostTracesChecked(const IndexedGraph& graph) {
  constexpr size_t kNodesInAll = 100'000;
  return std::clamp<size_t>(kNodesInAll / graph.size(), 1, 16);
}

// One record can trace any number of functions, and it is read anew for each. The others are examined when
// they are opened.
std::vector<GraphSource> GraphsToExamine(std::vector<GraphSource> sources) {
  constexpr size_t kMostFunctionsOfRun = 100;
  std::map<RunId, size_t> functions;
  std::vector<GraphSource> chosen;
  for (GraphSource& source : sources) {
    if (source.format != GraphFormat::kFunction || ++functions[source.run->id()] <= kMostFunctionsOfRun)
      chosen.push_back(std::move(source));
  }
  return chosen;
}

void CheckTables(const GraphSource& source, const IndexedGraph& graph, std::vector<Finding>& out) {
  if (source.format == GraphFormat::kFunction) return;  // Another function may fill the table.
  const TableUse tables = FindTableUse(graph);
  if (!tables.unfilled.empty()) out.push_back(graph_findings::TableNotInitialized(source, tables));
  if (!tables.filled.empty() && !graph.logged().names_init_op)
    out.push_back(graph_findings::TableNeedsInitializer(source, tables));
}

// Adds the traces to `builder`, and those that cannot be decoded to `damaged`.
void CheckTraces(const GraphSource& source, const IndexedGraph& graph, std::span<const TraceSource> traces,
                 ReportBuilder& builder, std::vector<TraceSource>& damaged, std::vector<Finding>& out) {
  std::vector<std::string_view> tags;
  std::vector<std::string_view> last_unrecorded;
  for (const TraceSource& trace : traces) {
    Result<StepTrace> step = LoadTrace(trace.blob);
    if (!step) {
      damaged.emplace_back(trace).damage = step.error();
      continue;
    }
    const std::vector<NodeIndex> unrecorded = builder.AddStep(std::move(*step), 1);
    if (unrecorded.empty()) continue;
    tags.push_back(trace.tag);
    last_unrecorded.clear();
    for (const NodeIndex node : unrecorded) last_unrecorded.push_back(graph[node].name);
  }
  if (!tags.empty()) out.push_back(graph_findings::TraceIncomplete(source, tags, last_unrecorded));
}

// A device counts as unused only if a node that asked for it is known to be elsewhere.
void CheckDevices(const GraphSource& source, const IndexedGraph& graph, GraphReport report,
                  std::vector<Finding>& out) {
  std::map<DeviceIndex, std::vector<NodeIndex>> refused;
  for (NodeIndex node = 0; node < graph.size(); ++node) {
    if (report.nodes[node].placement.honours_request != false) continue;
    const DeviceName request = DeviceName::Parse(graph[node].device);
    const bool is_answered = std::ranges::any_of(report.devices, [&](const DeviceReport& device) {
      return device.is_used && request.Allows(DeviceName::Parse(device.name));
    });
    if (!is_answered) refused[report.DeviceNamed(graph[node].device)].push_back(node);
  }
  for (const auto& [device, nodes] : refused) {
    std::vector<std::string_view> names;
    std::set<std::string_view> instead;
    for (const NodeIndex node : nodes) {
      names.push_back(graph[node].name);
      instead.insert(report.devices[report.nodes[node].placement.device].name);
    }
    out.push_back(graph_findings::DeviceNotUsed(source, report.devices[device].name, names,
                                                std::vector(instead.begin(), instead.end())));
  }
}

bool AsksForDevice(const Node& node) { return !node.device.empty(); }
bool AsksForJob(const Node& node) {
  return AsksForDevice(node) && DeviceName::Parse(node.device).IsDistributed();
}

// A monitored session logs this by itself, whatever becomes of the graph's summaries.
bool IsLoggedByFramework(std::string_view tag) { return tag == "global_step/sec"; }

// Drops the findings of one kind that are about a folder in which `path` lies.
void Supersede(std::vector<Finding>& findings, Problem vague, std::string_view path) {
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.problem == vague && IsWithin(path, finding.path);
  });
}

}  // namespace

GraphDoctor::Examination GraphDoctor::Examine(const GraphSource& source) const {
  const std::string key = fmt::format("{} {} {}", source.OwnStamp(),
                                      library_.placement_logs().StampFor(source.Folder()), source.Id());
  const auto examination = examinations_.Get(key, [&] {
    const ReadFailureWatch watch;
    return library_.Load(source).and_then([&](const SharedGraph& graph) {
      Examination examined = ExamineAnew(source, *graph);
      return watch.Check(source.Folder()).map([&] { return std::move(examined); });
    });
  });
  if (examination) return **examination;
  if (source.is_borrowed) return {};
  return {.findings = {BlameLimitIfNamed(graph_findings::BadGraph(source, examination.error()))}};
}

GraphDoctor::Examination GraphDoctor::ExamineAnew(const GraphSource& source,
                                                  const IndexedGraph& graph) const {
  const Graph& logged = graph.logged();
  Examination result{.is_distributed = std::ranges::any_of(logged.nodes, AsksForJob)};
  if (logged.dialect == Graph::Dialect::kKeras) return result;

  if (!source.is_borrowed) {
    CheckTables(source, graph, result.findings);
    if (logged.is_cut_short) result.findings.push_back(graph_findings::CutShort(source));
  }

  // A job mate's traces are checked with its own run.
  OwnTraces own = library_.OwnTracesOf(source);
  const std::vector<TraceSource>& traces = own.usable;
  const auto latest = std::span(traces).last(std::min(traces.size(), MostTracesChecked(graph)));
  ReportBuilder builder(graph);
  CheckTraces(source, graph, latest, builder, own.damaged, result.findings);
  if (!own.damaged.empty()) result.findings.push_back(graph_findings::BadTraces(source, own.damaged));
  if (!own.of_earlier_model.empty()) {
    result.findings.push_back(graph_findings::TracesOfEarlierGraph(source, own.of_earlier_model));
  }
  if (std::ranges::any_of(logged.nodes, AsksForDevice)) {
    const auto log = library_.placement_logs().For(source.Folder());
    if (log) CheckDevices(source, graph, builder.Finish(*log), result.findings);
  }

  // PyTorch's add_graph never comes with a trace, and has no summary ops.
  if (logged.dialect == Graph::Dialect::kPyTorch) return result;
  if (!source.is_runs_own() || source.is_borrowed) return result;
  result.lacks_trace = traces.empty();
  if (const std::vector<std::string_view> summary_ops = FindSummaryOps(graph); !summary_ops.empty()) {
    result.unless_values_are_logged = graph_findings::SummariesNeverWritten(source, summary_ops);
    result.summary_tags = FindSummaryTags(graph);
  }
  return result;
}

// A script may log its graph to a folder, and its values below it or beside it. Of a job's tasks, often only
// one logs. A neighbour with a graph of its own is another experiment.
bool GraphDoctor::JobHasValues(const Run& run, const Examination& examination) const {
  const auto is_any = [](std::string_view tag) { return !IsLoggedByFramework(tag); };
  const auto is_the_graphs = [&](std::string_view tag) {
    return std::ranges::any_of(examination.summary_tags,
                               [&](const std::string& own) { return tag.starts_with(own); });
  };
  if (HasLoggedValues(run, store_.tags(), is_any)) return true;
  return std::ranges::any_of(store_.Runs(), [&](const SharedRun& other) {
    if (!AreNeighbours(run, *other)) return false;
    if (examination.is_distributed || IsWithin(other->path(), run.path())) {
      return HasLoggedValues(*other, store_.tags(), is_any);
    }
    return ItemsOf(*other, store_.tags(), plugins::kGraphs).empty() &&
           HasLoggedValues(*other, store_.tags(), is_the_graphs);
  });
}

std::vector<Finding> GraphDoctor::Conclude(const GraphSource& source, Examination examination) const {
  if (examination.unless_values_are_logged && !JobHasValues(*source.run, examination)) {
    examination.findings.push_back(*examination.unless_values_are_logged);
  }
  SortBySeverity(examination.findings);
  return std::move(examination.findings);
}

std::vector<Finding> GraphDoctor::FindingsOf(const GraphSource& source) const {
  Examination examination = Examine(source);
  if (examination.lacks_trace && library_.TracesOf(source).empty()) {
    examination.findings.push_back(graph_findings::NoTrace(source, 0));
  }
  return Conclude(source, std::move(examination));
}

std::vector<Finding> GraphDoctor::DiagnoseAll(const std::vector<LogRoot>& roots,
                                              const OnProgress& on_progress) const {
  const bool is_loaded = store_.progress().done;
  std::vector<Finding> findings = Diagnose(store_, roots);
  if (!is_loaded) return findings;
  for (const DumpPlace& dump : store_.DumpPlaces()) {
    // A dump's place is its folder, even if the root is one of its files.
    std::erase_if(findings, [&](const Finding& finding) {
      const bool names_a_file = finding.path.starts_with(JoinPath(dump.path, tfdbg::kV2Prefix));
      return finding.problem == problems::kNoEventFiles &&
             (IsWithin(dump.path, finding.path) || names_a_file);
    });
  }

  const std::vector<GraphSource> sources = GraphsToExamine(library_.List());
  std::vector<Finding> added;
  std::vector<const GraphSource*> untraced;
  for (size_t i = 0; i < sources.size(); ++i) {
    if (on_progress) on_progress(i, sources.size());
    const GraphSource& source = sources[i];
    Examination examination = Examine(source);
    if (examination.lacks_trace && library_.TracesOf(source).empty()) untraced.push_back(&source);
    if (source.is_file()) Supersede(findings, problems::kNoEventFiles, source.Place());
    for (Finding& finding : Conclude(source, std::move(examination))) {
      if (finding.problem == problems::kSummariesNeverWritten)
        Supersede(findings, problems::kNoScalars, finding.path);
      added.push_back(std::move(finding));
    }
  }
  if (const auto& log = library_.placement_logs().given(); log && !sources.empty()) {
    const auto placements = library_.placement_logs().For("");
    if (placements && placements->empty()) added.push_back(graph_findings::PlacementLogUnused(*log));
  }
  if (!untraced.empty()) added.push_back(graph_findings::NoTrace(*untraced.front(), untraced.size() - 1));
  std::ranges::move(added, std::back_inserter(findings));
  SortBySeverity(findings);
  return findings;
}

}  // namespace tensorglass
