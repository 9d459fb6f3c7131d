#include "analysis/graph/graph_library.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "analysis/graph/report_builder.h"
#include "formats/graph_def.h"
#include "formats/text/graph_file.h"
#include "model/plugins.h"
#include "storage/local_files.h"

namespace tensorglass {
namespace {

// TensorFlow writes these beside the event file that holds the same graph.
bool RepeatsRunsGraph(const GraphFile& file) {
  return !file.is_named && (file.path.ends_with("/graph.pbtxt") || file.path.ends_with(".meta"));
}

bool IsDamaged(const TraceSource& trace) { return !trace.damage.empty(); }

}  // namespace

GraphLibrary::GraphLibrary(const Store& store, std::optional<std::string> placement_log)
    : store_(store), traces_(store.tags()), placement_logs_(std::move(placement_log)) {}

std::vector<GraphSource> GraphLibrary::List() const {
  const std::vector<SharedRun> runs = store_.Runs();
  std::vector<SharedRun> distributed;
  std::ranges::copy_if(runs, std::back_inserter(distributed),
                       [&](const SharedRun& run) { return traces_.IsDistributed(*run); });

  std::vector<GraphSource> sources;
  for (const SharedRun& run : runs) {
    const bool is_distributed = std::ranges::count(distributed, run) > 0;
    std::optional<GraphSource> own = OwnGraphOf(run);
    if (!own && is_distributed) own = BorrowGraph(run, runs);
    if (own && is_distributed) own->job_mates = traces_.JobMatesOf(*run, distributed);
    if (own) sources.push_back(std::move(*own));
    AddSummaryGraphs(run, sources);
  }
  AddFiles(runs, sources);
  return sources;
}

bool GraphLibrary::HasAny() const {
  const auto has_graph = [this](const SharedRun& run) {
    std::vector<GraphSource> others;
    if (OwnGraphOf(run)) return true;
    AddSummaryGraphs(run, others);
    return !others.empty();
  };
  return std::ranges::any_of(store_.Runs(), has_graph) ||
         std::ranges::any_of(store_.GraphFiles(), [this](const GraphFile& file) { return HoldsGraph(file); });
}

// The last one, since Estimator first logs a partial one. Within a file, a plain graph is preferred: it is
// what the meta graph after it holds, with the shapes added.
std::optional<GraphSource> GraphLibrary::OwnGraphOf(const SharedRun& run) const {
  const std::vector<LoggedItem> graphs = ItemsOf(*run, store_.tags(), plugins::kGraphs);
  if (graphs.empty()) return std::nullopt;
  const auto plain = std::find_if(graphs.rbegin(), graphs.rend(), [&](const LoggedItem& graph) {
    return graph.tag == plugins::kGraphTag && graph.blob.path == graphs.back().blob.path;
  });
  if (plain != graphs.rend())
    return GraphSource{.format = GraphFormat::kGraphDef, .blob = plain->blob, .run = run};
  return GraphSource{.format = GraphFormat::kMetaGraph, .blob = graphs.back().blob, .run = run};
}

// Often only the chief logs the graph.
std::optional<GraphSource> GraphLibrary::BorrowGraph(const SharedRun& run,
                                                     const std::vector<SharedRun>& runs) const {
  std::optional<GraphSource> borrowed;
  for (const SharedRun& other : runs) {
    if (!AreNeighbours(*run, *other) || !OverlapInTime(*run, *other)) continue;
    // A run that has no such trace may be the evaluator, whose graph is another.
    if (borrowed && !traces_.IsDistributed(*other)) continue;
    std::optional<GraphSource> graph = OwnGraphOf(other);
    if (!graph) continue;
    borrowed = GraphSource{.format = graph->format, .blob = graph->blob, .run = run, .is_borrowed = true};
    if (traces_.IsDistributed(*other)) break;
  }
  return borrowed;
}

void GraphLibrary::AddSummaryGraphs(const SharedRun& run, std::vector<GraphSource>& out) const {
  std::map<std::pair<GraphFormat, std::string>, Blob> latest;
  for (const LoggedItem& model : ItemsOf(*run, store_.tags(), plugins::kKerasModel)) {
    latest[{GraphFormat::kKeras, model.tag}] = model.blob;
  }
  for (const std::string_view plugin : {plugins::kFunctionGraph, plugins::kFunctionTrace}) {
    for (const LoggedItem& trace : ItemsOf(*run, store_.tags(), plugin)) {
      if (HoldsFunction(trace.blob)) latest[{GraphFormat::kFunction, trace.tag}] = trace.blob;
    }
  }
  for (const auto& [key, blob] : latest)
    out.push_back({.format = key.first, .name = key.second, .blob = blob, .run = run});
}

void GraphLibrary::AddFiles(const std::vector<SharedRun>& runs, std::vector<GraphSource>& out) const {
  StringMap<SharedRun> run_in_folder;
  for (const SharedRun& run : runs) run_in_folder.emplace(run->path(), run);
  for (const GraphFile& file : store_.GraphFiles()) {
    const auto beside = run_in_folder.find(std::filesystem::path(file.path).parent_path().string());
    const SharedRun run = beside == run_in_folder.end() ? nullptr : beside->second;
    const bool run_has_graph = run && OwnGraphOf(run);
    if ((run_has_graph && RepeatsRunsGraph(file)) || !HoldsGraph(file)) continue;
    out.push_back({.format = GraphFormat::kFile,
                   .name = file.name,
                   .blob = {.path = file.path, .file_stamp = file.stamp},
                   .run = run_has_graph ? nullptr : run,
                   .is_named = file.is_named});
  }
}

bool GraphLibrary::HoldsGraph(const GraphFile& file) const {
  if (file.is_named) return true;
  const Blob blob{.path = file.path, .file_stamp = file.stamp};
  const auto holds = holds_graph_.Get(blob.Key(), [&]() -> Result<bool> {
    const IoResult<std::string> head = ReadFilePart(file.path, 0, kGraphFileHeadSize);
    if (!head) return Failure(head.error().message());
    return StartsLikeGraph(*head);
  });
  return holds && **holds;
}

// Keras exports a trace even when no function was traced. One that cannot be read is listed, to be reported.
bool GraphLibrary::HoldsFunction(const Blob& blob) const {
  const auto holds = holds_graph_.Get(blob.Key(), [&] { return blob.Read().and_then(HasFunctionGraph); });
  return !holds || **holds;
}

Result<SharedGraph> GraphLibrary::Load(const GraphSource& source) const {
  return graphs_.Get(source.blob.Key(), [&] { return source.Decode(); });
}

std::vector<TraceSource> GraphLibrary::OwnTracesOf(const GraphSource& source) const {
  if (!source.run || source.format == GraphFormat::kKeras) return {};
  if (source.format != GraphFormat::kFunction) return traces_.TracesOf(*source.run, plugins::kRunMetadata);
  std::vector<TraceSource> traces = traces_.TracesOf(*source.run, plugins::kFunctionTrace);
  std::erase_if(traces, [&](const TraceSource& trace) { return trace.tag != source.name; });
  return traces;
}

std::vector<TraceSource> GraphLibrary::TracesOf(const GraphSource& source) const {
  std::vector<TraceSource> traces = OwnTracesOf(source);
  for (const SharedRun& mate : source.job_mates) {
    std::ranges::move(traces_.TracesOf(*mate, plugins::kRunMetadata), std::back_inserter(traces));
  }
  std::erase_if(traces, IsDamaged);
  return traces;
}

std::vector<TraceSource> GraphLibrary::DamagedTracesOf(const GraphSource& source) const {
  std::vector<TraceSource> traces = OwnTracesOf(source);
  std::erase_if(traces, std::not_fn(IsDamaged));
  return traces;
}

Result<GraphReport> GraphLibrary::Analyze(const GraphSource& source, const IndexedGraph& graph,
                                          std::span<const TraceSource> traces,
                                          const std::function<void(size_t)>& on_trace) const {
  StringMap<int> traces_of_worker;
  for (const TraceSource& trace : traces) ++traces_of_worker[trace.worker];

  ReportBuilder builder(graph);
  size_t done = 0;
  for (const TraceSource& trace : traces) {
    const Result<StepTrace> step = LoadTrace(trace.blob);
    if (!step) return Failure(fmt::format("The trace \"{}\" cannot be shown: {}.", trace.tag, step.error()));
    builder.AddStep(*step, 1.0 / traces_of_worker[trace.worker]);
    if (on_trace) on_trace(++done);
  }
  return placement_logs_.For(source.Folder()).map([&](const auto& log) { return builder.Finish(log); });
}

}  // namespace tensorglass
