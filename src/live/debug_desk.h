#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "live/channel.h"
#include "live/course.h"
#include "live/step_rate.h"

namespace tensorglass::live {

// Where a trainer's training thread and its channel's thread meet, for the debugger. It touches no file.
// Thread-safe.
class DebugDesk {
 public:
  using Cause = DebugStatus::Cause;
  using Seconds = std::chrono::duration<double>;

  // `wake` has the channel's thread publish the status soon.
  explicit DebugDesk(std::function<void()> wake) : wake_(std::move(wake)) {}

  // For the training thread.

  void Start(std::vector<Condition> own, bool waits_at_start);
  void Describe(std::string framework, std::string detail);

  // Whether viewers have breakpoints, or a pause lies ahead.
  bool is_asked() const { return is_asked_.load(std::memory_order_relaxed); }
  // Returns `is_asked`. If that is false, it costs a few stores and a load.
  bool BeginStep(int64_t step, bool is_evaluation);
  Cause DueCause() const;
  // Returns the due cause.
  Cause EndStep();
  std::vector<Breakpoint> ViewersBreakpoints() const;
  std::vector<std::string> Keep();
  // A trip will be followed by a pause. Until EnterPause or LeavePause, viewers see that pause coming and not
  // the trip: a command given in answer to the trip would come too early, and be lost.
  void ExpectPause();
  // `is_armed` is false once the trainer's own conditions are no longer checked.
  void ReportTrip(Trip trip, bool is_armed);

  // Nothing if it is not known yet. An empty path if the channel has no folder, and cannot get one.
  std::optional<std::string> WaitForCapturePath(Seconds patience);
  // After the capture is written, or has failed with `problem`. False if nobody wants the pause any longer.
  bool EnterPause(int64_t step, Cause cause, std::string reason, std::vector<std::string> viewers,
                  std::string problem);
  // kSeen is told once. kUnseen: the status could not be written. kRewrite is answered with RenewPause.
  enum class News { kNone, kSeen, kUnseen, kRewrite, kOver };
  News WaitInPause(Seconds patience);
  void RenewPause(std::string problem);
  void LeavePause();

  // For the channel's thread.

  void Take(const std::string& viewer, const ControlRequest& request, const std::string& session);
  void Dismiss(const std::string& viewer);
  bool IsAttended() const;

  struct Bulletin {
    DebugStatus status;
    uint64_t revision = 0;  // Grows with each change that viewers should see at once.
    bool needs_folder = false;
  };
  Bulletin Read();
  // Empty while the channel has no folder.
  void SetCapturePath(std::string path);
  void MarkPublished(uint64_t revision, bool is_written);
  // Ends any pause, for good.
  void Close();

 private:
  struct Seat {
    std::vector<Condition> breakpoints;
    std::string keep;
  };

  // These need the lock.
  void Announce();
  void EndExpectation();
  void Unseat(const std::string& viewer);
  std::vector<Breakpoint> ListBreakpoints() const;
  bool NeedsRewrite() const;

  const std::function<void()> wake_;
  std::atomic<bool> is_asked_ = false;
  std::atomic<bool> has_step_ = false;
  std::atomic<int64_t> step_ = 0;
  std::atomic<bool> is_evaluating_ = false;
  std::atomic<int64_t> evaluated_step_ = 0;
  std::atomic<int64_t> batch_ = -1;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Course course_;
  DebugStatus shown_;  // The parts that nothing else holds.
  bool expects_pause_ = false;
  std::optional<Trip> withheld_trip_;
  std::vector<Condition> own_;
  std::map<std::string, Seat> seats_;
  std::map<std::string, int64_t> taken_;
  // Outlasts the leases, so that a viewer that comes back does not have its commands run again.
  std::map<std::string, int64_t> obeyed_;
  StepRate rate_;
  double announced_rate_ = 0;
  uint64_t revision_ = 1;
  uint64_t attempted_revision_ = 0;
  uint64_t written_revision_ = 0;
  std::optional<uint64_t> path_asked_at_;
  std::optional<uint64_t> unseen_pause_at_;
  std::string capture_path_;
  // A capture is out of date once `keep` has changed or the folder is new.
  bool has_new_keep_ = false;
  bool has_new_path_ = false;
  bool is_rewriting_ = false;
  bool is_closed_ = false;
};

}  // namespace tensorglass::live
