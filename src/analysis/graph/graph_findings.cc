#include "analysis/graph/graph_findings.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"

namespace tensorglass::graph_findings {
namespace {

std::string ListOf(Names names, size_t most = 8) {
  const std::string shown =
      fmt::format("\"{}\"", fmt::join(names.first(std::min(most, names.size())), "\", \""));
  return names.size() <= most ? shown : fmt::format("{} and {} more", shown, names.size() - most);
}

std::string TablesNamed(Names names) {
  return (names.size() == 1 ? "the table " : "the tables ") + ListOf(names);
}

}  // namespace

Finding BadGraph(const GraphSource& source, std::string_view reason) {
  if (source.is_file()) {
    return {
        source.is_named ? problems::kNotAGraph : problems::kBadGraph, source.Place(),
        fmt::format("This file cannot be opened as a graph: {}.", reason),
        "Give a GraphDef (.pb or .pbtxt), a checkpoint's .meta file, a SavedModel, a Keras model's JSON or a "
        "log folder. If this file is one of those, save or copy it again."};
  }
  const std::string name =
      source.name.empty() ? "The run's graph" : fmt::format("The graph \"{}\"", source.name);
  return {problems::kBadGraph, source.Place(), fmt::format("{} cannot be shown: {}.", name, reason),
          "Log the graph again. Everything else in the run was read."};
}

Finding BadTraces(const GraphSource& source, std::span<const TraceSource> damaged) {
  const std::string others =
      damaged.size() > 1 ? fmt::format(" The same goes for {}.", CountOf(damaged.size() - 1, "other trace"))
                         : "";
  return {
      problems::kBadGraph, source.Place(),
      fmt::format("The trace \"{}\" cannot be shown: {}.{}", damaged.front().tag, damaged.front().damage,
                  others),
      "Pass add_run_metadata the RunMetadata that the session filled. Everything else in the run was read."};
}

Finding CutShort(const GraphSource& source) {
  return {
      problems::kGraphCutShort, source.Place(),
      "The graph's function calls are too many or too deep to open them all. The deepest are shown as one "
      "node each.",
      "To see inside one, trace that function on its own."};
}

Finding SummariesNeverWritten(const GraphSource& source, Names summary_ops) {
  return {
      problems::kSummariesNeverWritten, source.Place(),
      fmt::format("The graph defines {} ({}), but no value was logged.",
                  CountOf(summary_ops.size(), "summary op"), ListOf(summary_ops)),
      "A summary op only makes a value when it is run. Run merged = tf.summary.merge_all() with the training "
      "step, pass the result to writer.add_summary(result, step), and call writer.flush(). If the training "
      "does all that, wait for its first flush."};
}

Finding TableNotInitialized(const GraphSource& source, const TableUse& tables) {
  return {
      problems::kTableNotInitialized, source.Place(),
      fmt::format("The graph looks up {}, which nothing in it fills. Running it fails with \"Table not "
                  "initialized\".",
                  TablesNamed(tables.unfilled)),
      "Freezing keeps only what the outputs need, and so drops the initialiser. Call "
      "tf.tables_initializer(), "
      "freeze again with \"init_all_tables\" among the output node names, and run that op after loading."};
}

Finding TableNeedsInitializer(const GraphSource& source, const TableUse& tables) {
  const bool is_saved_model = source.name.find("saved_model.pb") != std::string::npos;
  return {problems::kTableNeedsInitializer, source.Place(),
          fmt::format("The graph looks up {}, which must be filled first.", TablesNamed(tables.filled)),
          fmt::format("Run {} once in each session, before the first lookup.{}", ListOf(tables.initializers),
                      is_saved_model ? " Loading this SavedModel does not do so, unless you save it with "
                                       "main_op=tf.tables_initializer()."
                                     : "")};
}

Finding TracesOfEarlierGraph(const GraphSource& source, std::span<const TraceSource> traces) {
  return {
      problems::kTraceOfEarlierGraph, source.Place(),
      fmt::format("Left out {} of another model that was logged here earlier.",
                  CountOf(traces.size(), "trace")),
      fmt::format(
          "Give each version of a script its own folder. To see that model, open its event file alone: {}",
          traces.back().blob.path)};
}

Finding PlacementLogUnused(const std::string& path) {
  return {
      problems::kPlacementLogUnused, path, "This placement log gives the device of no node.",
      "Create the session with log_device_placement=True, and save both standard output and standard error "
      "of the run that logged this graph."};
}

Finding TraceIncomplete(const GraphSource& source, Names tags, Names unrecorded) {
  const std::string others =
      tags.size() > 1 ? fmt::format(" The same goes for {}.", ListOf(tags.first(tags.size() - 1), 3)) : "";
  return {
      problems::kTraceIncomplete, source.Place(),
      fmt::format(
          "The trace \"{}\" has no statistics for {} that must have run: {}. Its totals are too low.{}",
          tags.back(), CountOf(unrecorded.size(), "op"), ListOf(unrecorded, 5), others),
      "Some TensorFlow versions leave work out of a trace. Trace a later step with trace_level=FULL_TRACE, a "
      "new RunMetadata and output_partition_graphs=True. On a GPU, check that CUPTI can be loaded."};
}

Finding DeviceNotUsed(const GraphSource& source, std::string_view device, Names asking, Names used_instead) {
  return {problems::kDeviceNotUsed, source.Place(),
          fmt::format("Nothing was placed on {}, though {} asked for it: {}. TensorFlow used {} instead.",
                      device, CountOf(asking.size(), "node"), ListOf(asking, 5), ListOf(used_instead, 3)),
          "Check that the process sees the device, with tf.config.list_physical_devices(), and that these "
          "ops have "
          "kernels for it. With allow_soft_placement=False, TensorFlow gives the reason as an error."};
}

Finding NoTrace(const GraphSource& first, size_t other_runs) {
  return {problems::kNoTrace, first.Place(),
          "This run has a graph but no traced step, so the time and memory of its ops are unknown." +
              (other_runs > 0 ? fmt::format(" The same goes for {}.", CountOf(other_runs, "other run")) : ""),
          "With Estimator or MonitoredTrainingSession, add tensorglass.estimator.Hook(logdir) to the hooks. "
          "With a bare session, pass options=tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE) and "
          "run_metadata=tf.RunMetadata() to session.run, then that metadata to "
          "writer.add_run_metadata(metadata, f\"step_{step}\", step)."};
}

}  // namespace tensorglass::graph_findings
