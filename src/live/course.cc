#include "live/course.h"

#include <algorithm>
#include <utility>

namespace tensorglass::live {
namespace {

constexpr int64_t kMostStepsLeft = int64_t{1} << 60;

}  // namespace

void Course::WaitAtStart() { goal_ = Goal{.hold = {.cause = Cause::kStart, .is_leased = false}}; }

void Course::Obey(const std::string& viewer, const Command& command) {
  const Hold hold{.viewers = {viewer}};
  switch (command.action) {
    case Command::Action::kPause:
      if (pause_) {
        pause_->viewers.insert(viewer);
      } else if (goal_ && (goal_->is_due || !goal_->hold.is_leased)) {
        goal_->hold.viewers.insert(viewer);
      } else {
        goal_ = Goal{.hold = hold, .step = command.step};
      }
      return;
    case Command::Action::kStep:
      if (goal_ && !goal_->step) {
        // Steps that are asked for in quick succession add up.
        goal_->steps_left = std::min(goal_->steps_left + command.count, kMostStepsLeft);
        goal_->hold = hold;
        goal_->is_due = false;
      } else {
        goal_ = Goal{.hold = hold, .steps_left = command.count};
      }
      break;
    case Command::Action::kRunTo:
      goal_ = Goal{.hold = hold, .step = command.step, .takes_evaluation = false};
      break;
    case Command::Action::kContinue:
      goal_.reset();
      break;
  }
  pause_.reset();
}

void Course::Forget(const std::string& viewer) {
  const auto is_let_go = [&](Hold& hold) {
    hold.viewers.erase(viewer);
    return hold.is_leased && hold.viewers.empty();
  };
  if (goal_ && is_let_go(goal_->hold)) goal_.reset();
  if (pause_ && is_let_go(*pause_)) pause_.reset();
}

void Course::BeginStep(int64_t step, bool is_evaluation) {
  if (!goal_) return;
  goal_->has_step_begun = true;
  if (!goal_->step) {
    goal_->is_due = goal_->steps_left <= 1;
  } else {
    goal_->is_due = is_evaluation ? goal_->takes_evaluation : step >= *goal_->step;
  }
}

void Course::EndStep() {
  if (goal_ && std::exchange(goal_->has_step_begun, false) && goal_->steps_left > 0) --goal_->steps_left;
}

Course::Cause Course::due_cause() const { return goal_ && goal_->is_due ? goal_->hold.cause : Cause::kNone; }

bool Course::EnterPause(Cause cause, const std::vector<std::string>& viewers) {
  Hold hold = goal_ && goal_->is_due ? goal_->hold : Hold();
  hold.cause = cause;
  hold.is_leased &= cause != Cause::kBreakOn;
  hold.viewers.insert(viewers.begin(), viewers.end());
  if (hold.is_leased && hold.viewers.empty()) return false;
  pause_ = std::move(hold);
  goal_.reset();
  return true;
}

void Course::LeavePause() {
  pause_.reset();
  if (goal_ && goal_->is_due) goal_.reset();
}

void Course::Describe(DebugStatus& status) const {
  if (pause_) {
    status.state = DebugStatus::State::kPaused;
    status.cause = pause_->cause;
    status.is_leased = pause_->is_leased;
  } else if (goal_) {
    status.state = DebugStatus::State::kPausing;
    status.cause = goal_->hold.cause;
    status.is_leased = goal_->hold.is_leased;
    status.pauses_at = goal_->step;
  }
}

}  // namespace tensorglass::live
