#include "cli/demo/live_run.h"

#include <unistd.h>

#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "base/clock.h"
#include "cli/demo/breakpoints.h"
#include "cli/demo/capture.h"
#include "formats/debug/capture_file.h"
#include "writer/live_arrays.h"

namespace tensorglass::demo {
namespace {

using Cause = live::DebugStatus::Cause;
using News = live::DebugDesk::News;

// Slow enough to watch it learn.
constexpr std::chrono::milliseconds kRestBetweenSteps{40};
// A signal is noticed only between waits.
constexpr std::chrono::milliseconds kLongestWait{50};

// Returns the problem, if there is one.
const char* WritePausedStep(const std::string& path, const StepCapture& capture) {
  if (WriteCapture(path, capture)) return "";
  return "The step could not be captured. Check the free space.";
}

}  // namespace

LiveRun::LiveRun(Training training, const cli::StopSignals& stop)
    : training_(std::move(training)),
      stop_(stop),
      publisher_(training_.run_folder(), live::Publisher::Debugging::kYes),
      desk_(*publisher_.desk()),
      recorder_(*publisher_.recording_desk(), training_.run_folder()) {
  desk_.Describe(std::string(kFramework), std::string(kCaptureMode));
  desk_.Start({}, false);
}

Result<void> LiveRun::TrainUntilStopped() {
  // Rests would fill nearly all of a profile.
  const auto rest = [this] {
    return recorder_.is_recording() ? std::chrono::milliseconds(0) : kRestBetweenSteps;
  };
  do {
    if (Result<void> stepped = Step(); !stepped) return stepped;
  } while (!stop_.Wait(rest()));
  return {};
}

Result<void> LiveRun::Step() {
  const int64_t step = training_.state().step;
  const bool is_debugged = desk_.BeginStep(step, false);
  const bool is_recorded = recorder_.BeginStep(step);
  const TakenStep taken = training_.Step(UnixSeconds(), is_debugged || is_recorded);
  recorder_.EndStep(taken);
  // Between recorded steps, this work would show as gaps.
  if (!recorder_.is_recording()) {
    PublishTensors(step);
    if (Result<void> flushed = training_.Flush(); !flushed) return flushed;
  }
  if (is_debugged) PauseIfWanted(taken);
  return {};
}

void LiveRun::PublishTensors(int64_t step) {
  constexpr int64_t kSide = 48;
  const SpiralNet& net = training_.state().net;
  const std::vector<float> chances = net.DrawChances(kSide);
  std::vector<LiveArray> arrays = net.LiveArrays();
  arrays.push_back(
      {"frames/spiral", {chances.data(), {kSide, kSide, SpiralNet::kArms}}, LiveSource::kFrames});
  PublishArrays(publisher_, arrays, step);
}

void LiveRun::PauseIfWanted(const TakenStep& taken) {
  StepCapture capture = CaptureOf(taken.tape, taken.step, UnixSeconds());
  for (const LiveArray& array : training_.state().net.LiveArrays())
    AddResult(capture, array.name, array.values);
  for (const auto& [name, value] : taken.scalars) AddResult(capture, name, {&value, {}});

  Cause cause = desk_.EndStep();
  capture.reason = "A viewer asked for it.";
  std::vector<std::string> viewers;
  for (const auto& [condition, viewer] : desk_.ViewersBreakpoints()) {
    const std::optional<std::string> reason = WhyItHolds(condition, capture);
    if (!reason) continue;
    if (viewers.empty()) capture.reason = *reason;
    cause = Cause::kBreakpoint;
    viewers.push_back(viewer);
  }
  if (cause == Cause::kNone) return;
  Hold(capture, cause, std::move(viewers));
  desk_.LeavePause();
}

void LiveRun::Hold(const StepCapture& capture, Cause cause, std::vector<std::string> viewers) {
  // A viewer has found the channel, so it has a folder.
  std::string path = desk_.WaitForCapturePath(kLongestWait).value_or("");
  if (path.empty()) return;
  bool is_paused = desk_.EnterPause(capture.step, cause, capture.reason, std::move(viewers),
                                    WritePausedStep(path, capture));
  while (is_paused && !stop_.HasCome()) {
    const News news = desk_.WaitInPause(kLongestWait);
    is_paused = news != News::kOver && news != News::kUnseen;
    if (news != News::kRewrite) continue;
    // The capture has every value already, so a viewer's wish to keep some needs only to be taken.
    desk_.Keep();
    path = desk_.WaitForCapturePath(kLongestWait).value_or(path);
    desk_.RenewPause(WritePausedStep(path, capture));
  }
  unlink(path.c_str());
}

}  // namespace tensorglass::demo
