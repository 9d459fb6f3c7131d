#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "live/debug_messages.h"

namespace tensorglass::live {

// Where a training is to pause, whether it has, and who holds it there. Not thread-safe.
class Course {
 public:
  using Cause = DebugStatus::Cause;

  void WaitAtStart();
  void Obey(const std::string& viewer, const Command& command);
  // Ends what only this viewer held.
  void Forget(const std::string& viewer);

  // A step counts when it ends, since a hook may begin one that never runs.
  void BeginStep(int64_t step, bool is_evaluation);
  void EndStep();
  bool is_heading_for_pause() const { return goal_.has_value(); }
  // Why the step that began last is to be paused at, if it is.
  Cause due_cause() const;

  // `viewers` are those whose breakpoints were hit. False if nobody wants the pause any longer.
  bool EnterPause(Cause cause, const std::vector<std::string>& viewers);
  // Also gives up a pause that was due and never entered.
  void LeavePause();
  bool is_paused() const { return pause_.has_value(); }

  // Fills in the state, the cause, the lease and the step that it pauses at.
  void Describe(DebugStatus& status) const;

 private:
  struct Hold {
    Cause cause = Cause::kViewer;
    bool is_leased = true;
    std::set<std::string> viewers;
  };

  struct Goal {
    Hold hold;
    std::optional<int64_t> step;  // Else it is a count of steps.
    int64_t steps_left = 1;
    bool takes_evaluation = true;
    bool has_step_begun = false;
    bool is_due = false;
  };

  std::optional<Goal> goal_;
  std::optional<Hold> pause_;
};

}  // namespace tensorglass::live
