#include "analysis/trials.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "analysis/series.h"
#include "analysis/summary_series.h"
#include "formats/hparams_decoder.h"

namespace tensorglass {
namespace {

// What one run says of its hyperparameters.
struct Declared {
  std::optional<HparamValues> values;
  std::optional<std::set<std::string, std::less<>>> metric_tags;  // If it describes an experiment.

  void Add(const HparamsRecord& record) {
    if (record.form == HparamsRecord::Form::kExperiment) {
      if (!metric_tags) metric_tags.emplace();
      metric_tags->insert(record.metric_tags.begin(), record.metric_tags.end());
    } else if (record.form == HparamsRecord::Form::kSessionStart) {
      if (!values) values.emplace();
      for (const auto& [name, value] : record.values) (*values)[name] = value;
    }
  }
};

Declared ReadDeclared(const Run& run, std::vector<std::string>& failures) {
  Declared declared;
  for (const TagOfKind series : ListSeries(run)) {
    if (series.kind != SummaryKind::kHparams) continue;
    std::vector<JudgedItem> items = SummariesOf(run, series);
    // They are logged at step 0, and outlast a restart from there unless they are logged again.
    if (!std::ranges::all_of(items, &JudgedItem::superseded)) {
      std::erase_if(items, [](const JudgedItem& judged) { return judged.superseded; });
    }
    for (const JudgedItem& judged : items) {
      const Result<HparamsRecord> record =
          DecodeItem(judged.file->path, judged.item,
                     [&](const Event& event) { return DecodeHparams(event, judged.item.value_index); });
      if (record) {
        declared.Add(*record);
      } else {
        failures.push_back(fmt::format("A record of hyperparameters in {} was left out: {}.",
                                       EscapeInvalidUtf8(judged.file->path), record.error()));
      }
    }
  }
  return declared;
}

// PyTorch's add_hparams makes a folder below the writer's, with an experiment of its own and no scalars but
// that experiment's metrics.
bool IsSubRun(const Run& run, const Declared& declared, const TagTable& tags) {
  return declared.metric_tags && std::ranges::all_of(run.scalar_tags(), [&](TagId tag) {
           return declared.metric_tags->contains(tags.Name(tag));
         });
}

std::string_view ParentOf(std::string_view path) { return path.substr(0, path.rfind('/')); }

// The folders of the trials whose curves a run without hyperparameters may hold.
struct Owners {
  std::map<std::string_view, size_t> trial_in;
  std::multimap<std::string_view, size_t> sub_runs_of;

  // A parent of several sub-runs belongs to none of them: its curves could be any one's.
  std::optional<size_t> Of(std::string_view path) const {
    for (; path.find('/') != std::string_view::npos; path = ParentOf(path)) {
      if (const auto trial = trial_in.find(path); trial != trial_in.end()) return trial->second;
      // This also takes in the folders that add_scalars makes beside the sub-run.
      if (sub_runs_of.count(path) == 1) return sub_runs_of.find(path)->second;
    }
    return std::nullopt;
  }
};

std::string FolderWithin(const Run& run, const Run& trial) {
  const std::string_view path = run.path();
  const bool is_below_trial = path == trial.path() || path.starts_with(trial.path() + "/");
  const size_t base = is_below_trial ? trial.path().size() : ParentOf(trial.path()).size();
  return EscapeInvalidUtf8(path.substr(std::min(path.size(), base + 1)));
}

// A sub-run's metric may be a placeholder that the parent's curve follows, or the result that follows the
// curve, so the newer one counts.
std::vector<Trial::Metric> MetricsOf(const Trial& trial, const TagTable& tags) {
  std::map<std::pair<std::string, std::string_view>, Point> newest;
  for (const SharedRun& run : trial.runs) {
    const std::string folder = FolderWithin(*run, *trial.run);
    for (const TagId tag : run->scalar_tags()) {
      const Series series(run, tag);
      const std::vector<const Block*> blocks = series.StandingBlocks();
      if (blocks.empty()) continue;
      const Point& last = blocks.back()->summary().last;
      Point& known = newest.try_emplace({folder, tags.Name(tag)}, last).first->second;
      if (last.wall_time >= known.wall_time) known = last;
    }
  }
  std::vector<Trial::Metric> metrics;
  metrics.reserve(newest.size());
  for (const auto& [name, last] : newest) metrics.push_back({name.first, std::string(name.second), last});
  return metrics;
}

}  // namespace

TrialTable FindTrials(const std::vector<SharedRun>& runs, const TagTable& tags) {
  TrialTable table;
  Owners owners;
  std::set<std::string_view> run_folders;
  for (const SharedRun& run : runs) run_folders.insert(run->path());
  for (const SharedRun& run : runs) {
    Declared declared = ReadDeclared(*run, table.failures);
    if (!declared.values) continue;
    const std::string_view parent = ParentOf(run->path());
    if (run_folders.contains(parent) && IsSubRun(*run, declared, tags)) {
      owners.sub_runs_of.emplace(parent, table.trials.size());
    }
    owners.trial_in.emplace(run->path(), table.trials.size());
    table.trials.push_back({.run = run, .values = std::move(*declared.values), .runs = {run}});
  }
  std::set<const Run*> trial_runs;
  for (const Trial& trial : table.trials) trial_runs.insert(trial.run.get());
  for (const SharedRun& run : runs) {
    if (trial_runs.contains(run.get())) continue;
    if (const auto owner = owners.Of(run->path())) table.trials[*owner].runs.push_back(run);
  }
  for (Trial& trial : table.trials) trial.metrics = MetricsOf(trial, tags);
  return table;
}

}  // namespace tensorglass
