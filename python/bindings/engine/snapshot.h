#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/scalar_columns.h"
#include "analysis/summary_series.h"
#include "analysis/trials.h"
#include "bindings/engine/task.h"
#include "ingest/single_pass.h"

namespace tensorglass::bindings {

// A series of summaries, whose values are still in their files.
struct Summaries {
  SharedRun run;
  std::vector<JudgedItem> items;
};

// What log folders held at one moment. Find, then Load; each task must end before the next call, except for
// progress(). From then on no other thread touches it, so it is whole in the child of a fork.
class Snapshot {
 public:
  using RunAndTag = std::pair<std::string_view, std::string_view>;

  // Throws std::invalid_argument for a URL or an empty path.
  explicit Snapshot(const std::vector<std::string>& paths);

  const std::vector<LogRoot>& roots() const { return state_->roots; }

  Task Find();
  std::vector<std::string> FoundNames() const;

  // `wanted` has an entry for each of the names that were found.
  Task Load(const std::vector<bool>& wanted);
  LoadProgress progress() const { return state_->store.progress(); }

  const std::vector<Finding>& findings() const { return state_->findings; }
  std::vector<std::string> RunNames() const;

  // The kind and the tag of each series, by tag with numbers compared as numbers.
  std::vector<std::pair<std::string_view, std::string_view>> SeriesOf(std::string_view run) const;

  ScalarColumns Scalars(const std::vector<RunAndTag>& series, bool with_superseded) const;
  Summaries SummariesOf(RunAndTag series, std::string_view kind, bool with_superseded) const;
  TrialTable Trials() const { return FindTrials(state_->store.Runs(), state_->store.tags()); }

 private:
  struct State {
    std::vector<LogRoot> roots;
    std::vector<FoundRun> found;
    Store store;
    std::vector<Finding> findings;
  };

  // These throw std::out_of_range for an unknown name.
  SharedRun RunNamed(std::string_view name) const;
  SeriesKey KeyOf(RunAndTag series) const;

  std::shared_ptr<State> state_ = std::make_shared<State>();  // Shared with a task that was abandoned.
};

}  // namespace tensorglass::bindings
