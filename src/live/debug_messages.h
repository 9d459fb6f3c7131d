// What viewers and a trainer's debugger tell each other. docs/live.md describes the files.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "live/condition.h"

namespace tensorglass::live {

struct Command {
  enum class Action { kPause, kStep, kRunTo, kContinue };
  static constexpr std::array<std::string_view, 4> kActionNames = {"pause", "step", "run_to", "continue"};

  Action action = Action::kPause;
  int64_t count = 1;            // For kStep.
  std::optional<int64_t> step;  // For kRunTo. With kPause, the step that several workers agree on.
};

// A failure is a sentence.
Result<void> CheckCommand(const Command& command);
Result<Command> ParseCommand(const nlohmann::json& object);

struct Breakpoint {
  Condition condition;
  std::string viewer;  // Empty for the trainer's own.

  bool operator==(const Breakpoint&) const = default;
};

nlohmann::json DescribeBreakpoints(const std::vector<Breakpoint>& breakpoints);

// A time that the trainer's own `break_on` held.
struct Trip {
  int64_t step = 0;
  std::string reason;
  std::string capture;  // A file's name in the run's captures. Empty if none was saved there.

  bool operator==(const Trip&) const = default;
};

struct DebugStatus {
  // kPausing: it runs towards a pause that has been asked for.
  enum class State { kRunning, kPausing, kPaused };
  static constexpr std::array<std::string_view, 3> kStateNames = {"running", "pausing", "paused"};
  enum class Cause { kNone, kStart, kViewer, kBreakpoint, kBreakOn };
  static constexpr std::array<std::string_view, 5> kCauseNames = {"", "start", "viewer", "breakpoint",
                                                                  "break_on"};

  State state = State::kRunning;
  bool is_evaluating = false;
  std::optional<int64_t> step;
  std::optional<int64_t> batch;  // Of an evaluation, from 0.
  std::optional<int64_t> pauses_at;
  double steps_per_second = 0;  // Of late, pauses aside.
  uint64_t pause = 0;           // Grows with each capture of a pause.
  Cause cause = Cause::kNone;
  std::string reason;
  bool is_leased = false;
  bool has_capture = false;
  std::vector<Breakpoint> breakpoints;
  std::optional<Trip> tripped;  // The latest.
  std::string framework;
  std::string detail;
  std::string problem;
  std::map<std::string, int64_t> taken;  // For each viewer, the revision of its request that is in force.

  bool operator==(const DebugStatus&) const = default;
};

nlohmann::json EncodeDebugStatus(const DebugStatus& status);
// Throws as the other decoders' parts do, for Parsed to catch.
DebugStatus ToDebugStatus(const nlohmann::json& object);

// All that one viewer asks of one worker.
struct ControlRequest {
  int64_t lease = 0;     // Changes with each renewal.
  int64_t revision = 0;  // Grows with each change.
  std::string session;   // Of the trainer that the commands are for.
  // By the revision that brought each. Several, since one may follow another before the trainer looks.
  std::map<int64_t, Command> commands;
  std::vector<Condition> breakpoints;
  std::string keep;
  bool is_released = false;  // The commands still count, so a viewer may say "continue" and leave.
};

std::string EncodeControl(const ControlRequest& request);
Result<ControlRequest> DecodeControl(std::string_view text);

}  // namespace tensorglass::live
