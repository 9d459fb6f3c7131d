#include "analysis/graph/graph_library.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "analysis/graph/graph_history.h"
#include "analysis/graph/report_builder.h"
#include "analysis/graph/same_model.h"
#include "base/hash.h"
#include "base/working_memory.h"
#include "formats/function_trace.h"
#include "formats/text/graph_file.h"
#include "model/plugins.h"
#include "storage/files.h"

namespace tensorglass {
namespace {

// TensorFlow writes these beside the event file that holds the same graph.
bool RepeatsRunsGraph(const GraphFile& file) {
  return !file.is_named && (file.path.ends_with("/graph.pbtxt") || file.path.ends_with(".meta"));
}

bool IsDamaged(const TraceSource& trace) { return !trace.damage.empty(); }

uint64_t MemoryOf(const IndexedGraph& graph) {
  constexpr uint64_t kIndexBytesPerNode = 150;
  uint64_t bytes = graph.edges().size() * 2 * sizeof(Edge);
  for (const std::vector<Node>* nodes : {&graph.logged().nodes, &graph.logged().partition_nodes}) {
    for (const Node& node : *nodes) {
      bytes += sizeof(Node) + kIndexBytesPerNode + node.name.size() + node.device.size();
      for (const NodeInput& input : node.inputs) bytes += sizeof(input) + input.node.size();
      for (const Attribute& attribute : node.attributes) bytes += sizeof(attribute) + attribute.text.size();
    }
  }
  return bytes;
}

}  // namespace

GraphLibrary::GraphLibrary(const Store& store, std::optional<std::string> placement_log)
    : store_(store), traces_(store.tags()), placement_logs_(std::move(placement_log)) {}

std::vector<GraphSource> GraphLibrary::List() const {
  const std::vector<SharedRun> runs = store_.Runs();
  std::set<RunId> distributed;
  std::set<std::string> job_folders;
  uint64_t jobs_stamp = 0;
  for (const SharedRun& run : runs) {
    if (!traces_.IsDistributed(*run)) continue;
    distributed.insert(run->id());
    job_folders.insert(std::filesystem::path(run->path()).parent_path());
    jobs_stamp = CombineHashes(jobs_stamp, run->graph_stamp());
  }

  std::vector<GraphSource> sources;
  for (const SharedRun& run : runs) {
    const bool is_distributed = distributed.contains(run->id());
    std::optional<GraphSource> own = OwnGraphOf(run);
    if (!own && is_distributed) own = BorrowGraph(run, runs);
    // Estimator logs the graph to the folder that holds the workers' runs, and they log the traces.
    const bool holds_job =
        job_folders.contains(run->path()) && ItemsOf(*run, store_.tags(), plugins::kRunMetadata).empty();
    if (own && (is_distributed || holds_job)) own->jobs_stamp = jobs_stamp;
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
      if (CountFunctions(trace.blob) > 0) latest[{GraphFormat::kFunction, trace.tag}] = trace.blob;
    }
  }
  for (const auto& [key, blob] : latest) {
    const auto& [format, tag] = key;
    // The last function goes by the tag: those before it may have run long before the one that was meant.
    const size_t last = format == GraphFormat::kFunction ? std::max<size_t>(CountFunctions(blob), 1) - 1 : 0;
    out.push_back({.format = format, .name = tag, .blob = blob, .function_index = last, .run = run});
    for (size_t index = 0; index < last; ++index) {
      const std::string name = fmt::format("{} (earlier function {})", tag, index + 1);
      out.push_back({.format = format, .name = name, .blob = blob, .function_index = index, .run = run});
    }
  }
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
size_t GraphLibrary::CountFunctions(const Blob& blob) const {
  const auto count =
      function_counts_.Get(blob.Key(), [&] { return blob.Read().and_then(CountTracedFunctions); });
  return count ? **count : 1;
}

Result<SharedGraph> GraphLibrary::Load(const GraphSource& source) const {
  const auto decode = [&] {
    constexpr uint64_t kDecodedPerLogged = 10;
    const WorkingMemory memory(std::min(source.blob.Size() * kDecodedPerLogged, MostWorkingMemory()));
    return source.Decode();
  };
  return graphs_.Get(fmt::format("{} {}", source.function_index, source.blob.Key()), decode,
                     MemoryShare::kOpened, MemoryOf);
}

// A step's graph keeps its dump alive, so no other dump can have that address meanwhile.
std::shared_ptr<const StepGraph> GraphLibrary::LoadStep(const std::shared_ptr<const Dump>& dump,
                                                        size_t step_index, TensorRange range) const {
  return *steps_.Get(
      fmt::format("{} {} {}", fmt::ptr(dump.get()), step_index, range.begin),
      [&]() -> Result<StepGraph> { return BuildStepGraph(dump, step_index, range); }, MemoryShare::kOpened,
      [](const StepGraph& step) { return MemoryOf(*step.graph); });
}

std::vector<TraceSource> GraphLibrary::LoggedTracesOf(const GraphSource& source) const {
  if (!source.run || source.format == GraphFormat::kKeras) return {};
  if (source.format != GraphFormat::kFunction) return traces_.TracesOf(*source.run, plugins::kRunMetadata);
  return traces_.TracesOf(*source.run, plugins::kFunctionTrace, source.name);
}

bool GraphLibrary::IsOfEarlierModel(const Blob* traced, const GraphSource& source) const {
  if (traced == nullptr || traced->path == source.blob.path) return false;
  const GraphSource earlier{.format = GraphFormat::kGraphDef, .blob = *traced};
  const auto is_same = holds_same_model_.Get(earlier.blob.Key() + "\n" + source.blob.Key(), [&] {
    return Load(source).and_then([&](const SharedGraph& shown) {
      return earlier.Decode().map(
          [&](Graph graph) { return HoldsSameModel(IndexedGraph(std::move(graph)), *shown); });
    });
  });
  return is_same && !**is_same;
}

OwnTraces GraphLibrary::OwnTracesOf(const GraphSource& source) const {
  OwnTraces traces;
  std::vector<LoggedItem> graphs;
  if (source.is_runs_own()) graphs = ItemsOf(*source.run, store_.tags(), plugins::kGraphs);
  std::erase_if(graphs, [](const LoggedItem& graph) { return graph.tag != plugins::kGraphTag; });
  const GraphHistory history(std::move(graphs));
  for (TraceSource& trace : LoggedTracesOf(source)) {
    if (IsDamaged(trace)) {
      traces.damaged.push_back(std::move(trace));
    } else if (IsOfEarlierModel(history.TracedBy(trace), source)) {
      traces.of_earlier_model.push_back(std::move(trace));
    } else {
      traces.usable.push_back(std::move(trace));
    }
  }
  return traces;
}

std::vector<TraceSource> GraphLibrary::TracesOf(const GraphSource& source) const {
  std::vector<TraceSource> traces = OwnTracesOf(source).usable;
  if (!source.jobs_stamp) return traces;
  for (const SharedRun& mate : traces_.JobMatesOf(*source.run, store_.Runs())) {
    std::ranges::move(traces_.TracesOf(*mate, plugins::kRunMetadata), std::back_inserter(traces));
  }
  std::erase_if(traces, IsDamaged);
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
    Result<StepTrace> step = LoadTrace(trace.blob);
    if (!step) return Failure(fmt::format("The trace \"{}\" cannot be shown: {}.", trace.tag, step.error()));
    builder.AddStep(std::move(*step), 1.0 / traces_of_worker[trace.worker]);
    if (on_trace) on_trace(++done);
  }
  return placement_logs_.For(source.Folder()).map([&](const auto& log) { return builder.Finish(log); });
}

}  // namespace tensorglass
