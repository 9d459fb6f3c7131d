#include "analysis/trials.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "analysis/newest_piece.h"
#include "analysis/series.h"
#include "analysis/summary_series.h"

namespace tensorglass {

// What one run says of its hyperparameters.
struct TrialFinder::Declared {
  struct Unreadable {
    std::string path;
    std::string cause;
  };

  std::optional<HparamValues> values;
  SessionStart start;
  SessionEnd end;
  std::vector<std::shared_ptr<const Experiment>> experiments;
  std::vector<Unreadable> unreadable;

  void Add(const HparamsRecord& record) {
    if (record.form == HparamsRecord::Form::kExperiment) {
      experiments.push_back(std::make_shared<const Experiment>(record.experiment));
    } else if (record.form == HparamsRecord::Form::kSessionEnd) {
      end = record.end;
    } else if (record.form == HparamsRecord::Form::kSessionStart) {
      AddStart(record);
    }
  }

  void AddStart(const HparamsRecord& record) {
    if (!values) values.emplace();
    std::set<std::string> structured = std::move(start.structured);
    for (const auto& [name, value] : record.values) {
      (*values)[name] = value;
      structured.erase(name);
    }
    start = record.start;
    structured.merge(start.structured);
    start.structured = std::move(structured);
  }
};

namespace {

using Declared = TrialFinder::Declared;

Declared ReadDeclared(const Run& run) {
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
                     [&](const Event& event) { return DecodeHparams(event, kOwnValue); });
      if (record) {
        declared.Add(*record);
      } else {
        declared.unreadable.push_back({EscapeInvalidUtf8(judged.file->path), record.error()});
      }
    }
  }
  return declared;
}

// PyTorch's add_hparams makes a folder below the writer's, with an experiment of its own and no scalars but
// that experiment's metrics.
bool IsSubRun(const Run& run, const Declared& declared, const TagTable& tags) {
  std::set<std::string_view> metric_tags;
  for (const auto& experiment : declared.experiments) {
    for (const MetricInfo& metric : experiment->metrics) metric_tags.insert(metric.name.tag);
  }
  return !declared.experiments.empty() && std::ranges::all_of(run.scalar_tags(), [&](TagId tag) {
    return metric_tags.contains(tags.Name(tag));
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

void WidenExtremes(Trial::Metric& metric, const Point& lowest, const Point& highest) {
  if (!std::isfinite(lowest.value)) return;
  const bool has_none = !std::isfinite(metric.lowest.value);
  if (has_none || lowest.value < metric.lowest.value) metric.lowest = lowest;
  if (has_none || highest.value > metric.highest.value) metric.highest = highest;
}

std::optional<Trial::Metric> Measure(const SharedRun& run, TagId tag) {
  const Series series(run, tag);
  const Series::Piece* newest = NewestPiece(series);
  if (newest == nullptr) return std::nullopt;
  const Point& last = newest->block->summary().last;
  const Point unknown{.step = 0, .wall_time = 0, .value = std::nan("")};
  Trial::Metric metric{.last = last, .lowest = unknown, .highest = unknown, .source = run.get()};
  for (const Series::Piece& piece : series.pieces()) {
    const BlockSummary& summary = piece.block->summary();
    if (piece.superseded || summary.non_finite == summary.count) continue;
    if (!IsPlaceholder(series, piece, *newest)) WidenExtremes(metric, summary.lowest, summary.highest);
  }
  if (!std::isfinite(metric.lowest.value)) metric.lowest = metric.highest = last;
  return metric;
}

// A sub-run's metric may be a placeholder that the parent's curve follows, or the result that follows the
// curve, so the newer one counts. A placeholder is no extreme either.
std::vector<Trial::Metric> MetricsOf(const Trial& trial, const TagTable& tags) {
  std::map<std::pair<std::string, std::string_view>, Trial::Metric> newest;
  for (const SharedRun& run : trial.runs) {
    const std::string folder = FolderWithin(*run, *trial.run);
    for (const TagId tag : run->scalar_tags()) {
      const std::optional<Trial::Metric> measured = Measure(run, tag);
      if (!measured) continue;
      Trial::Metric& known = newest.try_emplace({folder, tags.Name(tag)}, *measured).first->second;
      if (measured->last.wall_time >= known.last.wall_time) {
        known = *measured;
      } else {
        WidenExtremes(known, measured->lowest, measured->highest);
      }
    }
  }
  std::vector<Trial::Metric> metrics;
  metrics.reserve(newest.size());
  for (auto& [name, metric] : newest) {
    metric.folder = name.first;
    metric.tag = name.second;
    metrics.push_back(std::move(metric));
  }
  return metrics;
}

void ReportUnreadable(const Declared& declared, TrialTable& table) {
  for (const auto& [path, cause] : declared.unreadable) {
    table.failures.push_back(fmt::format("A record of hyperparameters in {} was left out: {}.", path, cause));
    table.findings.push_back({problems::kBadSummary, path,
                              fmt::format("A record of hyperparameters was left out: {}.", cause),
                              "Check the call that logs it. Other runs are unharmed."});
  }
}

}  // namespace

const Trial::Metric* Trial::FindMetric(const MetricName& name) const {
  const auto key_of = [](const Metric& metric) { return std::tie(metric.folder, metric.tag); };
  const auto key = std::tie(name.folder, name.tag);
  const auto found = std::ranges::lower_bound(metrics, key, {}, key_of);
  return found != metrics.end() && key_of(*found) == key ? &*found : nullptr;
}

std::shared_ptr<const Declared> TrialFinder::DeclaredBy(const SharedRun& run) {
  if (const auto known = known_.find(run); known != known_.end()) return known->second;
  auto declared = std::make_shared<const Declared>(ReadDeclared(*run));
  // A failure is not kept, since a disk may recover.
  if (declared->unreadable.empty()) known_.emplace(run, declared);
  return declared;
}

TrialTable TrialFinder::Find(const std::vector<SharedRun>& runs, const TagTable& tags) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(known_, [](const auto& entry) { return entry.first.expired(); });

  TrialTable table;
  Owners owners;
  std::set<std::string_view> run_folders;
  for (const SharedRun& run : runs) run_folders.insert(run->path());
  for (const SharedRun& run : runs) {
    const std::shared_ptr<const Declared> declared = DeclaredBy(run);
    ReportUnreadable(*declared, table);
    for (const auto& experiment : declared->experiments) table.experiments.push_back({run, experiment});
    if (!declared->values) continue;
    const std::string_view parent = ParentOf(run->path());
    if (run_folders.contains(parent) && IsSubRun(*run, *declared, tags)) {
      owners.sub_runs_of.emplace(parent, table.trials.size());
    }
    owners.trial_in.emplace(run->path(), table.trials.size());
    table.trials.push_back({.run = run,
                            .values = *declared->values,
                            .start = declared->start,
                            .end = declared->end,
                            .runs = {run}});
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

TrialTable FindTrials(const std::vector<SharedRun>& runs, const TagTable& tags) {
  return TrialFinder().Find(runs, tags);
}

}  // namespace tensorglass
