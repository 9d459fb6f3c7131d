// What the prompt's commands share: the dump and the step in view, and the job.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/debug_job.h"
#include "cli/debug/arguments.h"
#include "cli/debug/screen.h"

namespace tensorglass::cli::prompt {

// What is not said to return a failure throws CommandError.
class Session {
 public:
  struct Settings {
    bool is_interactive = false;
    std::optional<Allowance> allowance;
    std::optional<double> timeout;  // Of each wait, in seconds.
  };

  Session(std::shared_ptr<debug::Target> target, Settings settings);

  Screen& screen() { return screen_; }
  debug::Target& target() { return *target_; }
  debug::Job& job() { return job_; }
  std::string Prompt() const;

  bool is_over() const { return is_over_; }
  void End() { is_over_ = true; }
  // Releases the job, and says what that means for it.
  void Leave();

  // The dump in view.
  const std::optional<DumpPlace>& place() const { return place_; }
  // Turns to its first step, and reports its damage.
  Result<void> Open(const DumpPlace& place);
  // Reads what the dump in view has gained. A script first waits for a job that is on its way to a pause.
  debug::Case Look();
  // As of the last Look or Open. Null if no dump is in view.
  const Dump* dump() const { return opened_.dump.get(); }
  size_t step() const { return step_; }
  void GoToStep(size_t step);
  // False until a command has moved within the dump.
  bool has_moved() const { return has_moved_; }
  // `arguments` may choose among its runs with -n.
  Result<TensorId> Find(std::string_view name, const Arguments& arguments) const;
  // Asks the paused trainer for it if need be.
  DenseTensor ValueOf(TensorId tensor);

  const std::optional<Allowance>& allowance() const { return settings_.allowance; }
  void Allow(std::optional<Allowance> allowance) { settings_.allowance = std::move(allowance); }

  // The folder of the one worker that commands are for, or empty for all.
  const std::string& chosen() const { return chosen_; }
  void Choose(std::string folder);
  bool HasLiveWorker();
  bool IsAboutToPause();
  // Whether `run` is for the job, rather than for the steps of a dump.
  bool DrivesJob();
  // Tells of the pauses and trips that are new, and turns to them.
  void CatchUp();
  void IgnoreNewsSoFar();
  // Has the next CatchUp turn to the job, whether it has news or not.
  void TurnToJob();
  // Shows progress. Throws if it is interrupted, or if the job dies.
  debug::WaitNews Await(const debug::Wait& wait, std::optional<double> patience = std::nullopt);

  // By their numbers, which are never reused.
  using Breakpoints = std::map<int64_t, debug::PlacedCondition>;
  const Breakpoints& breakpoints() const { return breakpoints_; }
  int64_t NextBreakpointNumber() { return ++last_breakpoint_; }
  debug::Wait SetBreakpoints(Breakpoints breakpoints);

 private:
  void Close();
  void TurnToPause(const live::Worker& worker);
  void CatchUpOnTrips(const std::vector<live::Worker>& workers, bool may_turn);
  void WaitForSomethingToSee();

  std::shared_ptr<debug::Target> target_;
  Settings settings_;
  Screen screen_;
  debug::Job job_;
  bool is_over_ = false;

  std::optional<DumpPlace> place_;
  debug::OpenedDump opened_;
  size_t step_ = 0;
  bool has_moved_ = false;
  std::optional<live::Worker> shown_worker_;  // If the dump in view is its pause.
  std::string last_shown_;                    // The folder of the worker that was shown last.

  std::string chosen_;
  Breakpoints breakpoints_;
  int64_t last_breakpoint_ = 0;
  // What has been told of each worker, by its folder.
  std::map<std::string, std::string> told_pauses_;
  std::map<std::string, live::Trip> told_trips_;
};

}  // namespace tensorglass::cli::prompt
