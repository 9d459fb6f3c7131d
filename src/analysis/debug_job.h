// Drives the trainers under a path for the prompt and for Python, and judges when a wait is over. Nothing
// here blocks, so each front can wait in a way that its user can interrupt.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/debug_target.h"
#include "live/debug_remote.h"

namespace tensorglass::debug {

// Its name, after its run's unless that is the target itself.
std::string TitleOf(const live::Worker& worker);
// A clause, such as "paused at step 3" or "finished".
std::string DescribeState(const live::Worker& worker);
// The same for as long as a pause lasts, though its capture be rewritten.
std::string IdentifyMoment(const live::Worker& worker);
DumpPlace PlaceOf(const live::CaptureAddress& capture);

struct PlacedCondition {
  live::Condition condition;
  std::string folder;  // Of the one worker that it is for. Empty for all, also those that start later.
};

struct Wait {
  enum class Goal { kOrdersTaken, kAllPaused, kAnyPaused };

  Goal goal = Goal::kOrdersTaken;
  std::vector<live::Worker> before;
  bool admits_newcomers = false;
};

struct WaitNews {
  // kTripped: a trainer's own break_on held, and it did not stop to wait.
  enum class Outcome { kPending, kReached, kTripped, kFinished, kDied };
  static constexpr std::array<std::string_view, 5> kOutcomeNames = {"pending", "reached", "tripped",
                                                                    "finished", "died"};

  Outcome outcome = Outcome::kPending;
  std::vector<live::Worker> workers;  // Those that have paused, tripped or ended; or that are still awaited.
  std::string text;                   // What is awaited, or how the job ended.
};

// For one thread. It asks nothing of a trainer until it is told to, and ends its leases when it is destroyed.
// Wherever `only` is taken, it is the folder of one worker, or empty for all.
class Job {
 public:
  explicit Job(std::shared_ptr<Target> target) : target_(std::move(target)) {}

  const std::string& viewer() const { return remote_.viewer(); }

  // As they now are. Those that are new get their breakpoints.
  std::vector<live::Worker> Workers(const std::string& only = "");
  // By its title, its name or its run.
  Result<live::Worker> FindWorker(std::string_view name);

  // A step is for the workers that are paused, if any is: the others may be waiting for those.
  Result<Wait> Command(const live::Command& command, const std::string& only);
  Result<Wait> SetBreakpoints(std::vector<PlacedCondition> breakpoints);
  // Has a paused worker add the values of one node to its capture.
  Result<Wait> Keep(std::string_view node, const std::string& folder);
  // Also ends at a pause that has begun already, or a trip since the last command that no wait has told of.
  Result<Wait> NextPause(const std::string& only);
  WaitNews Poll(const Wait& wait);

  // Of workers that are paused, the one to show: that where a fault began, or else one that broke.
  const live::Worker& Foremost(const std::vector<live::Worker>& paused) const;

  void Release();

 private:
  Result<std::vector<live::Worker>> Controllable(const std::string& only);
  Result<void> Ask(const std::vector<live::Worker>& workers, const live::Orders& orders);
  Result<void> SendBreakpoints(const std::vector<live::Worker>& workers);
  bool HasNewTrip(const live::Worker& worker) const;
  void NoteTrips(const std::vector<live::Worker>& workers);

  std::shared_ptr<Target> target_;
  live::DebugRemote remote_{live::DebugRemote::Renewal::kInBackground};
  std::vector<PlacedCondition> breakpoints_;
  std::map<std::string, std::vector<live::Condition>> sent_;  // By the worker's folder.
  std::map<std::string, live::Trip> known_trips_;             // Likewise.
};

}  // namespace tensorglass::debug
