// The part of debug_remote.h that only reads a worker's status.
#include "live/debug_remote.h"
#include "live/json.h"

namespace tensorglass::live {
namespace {

Json StepOrNull(const std::optional<int64_t>& step) { return step ? Json(std::to_string(*step)) : Json(); }

Json NameOrNull(const std::optional<CaptureAddress>& capture) {
  return capture ? Json(capture->name) : Json();
}

std::string NameWithin(const Worker& worker, std::string_view folder, std::string_view file) {
  return fmt::format("{}plugins/tensorglass/{}/{}", worker.run == "." ? "" : worker.run + "/", folder, file);
}

Json DescribeDebugger(const Worker& worker, DebugStatus status) {
  // A trainer that was killed in a pause never said that it had ended.
  if (!worker.is_alive()) {
    status.state = DebugStatus::State::kRunning;
    status.cause = DebugStatus::Cause::kNone;
    status.pauses_at.reset();
    status.reason.clear();
    status.is_leased = false;
  }
  Json tripped;
  if (status.tripped) {
    tripped = {{"step", std::to_string(status.tripped->step)},
               {"reason", status.tripped->reason},
               {"dump", NameOrNull(TrippedCaptureOf(worker))}};
  }
  return {{"state", DebugStatus::kStateNames[static_cast<size_t>(status.state)]},
          {"mode", status.is_evaluating ? "eval" : "train"},
          {"step", StepOrNull(status.step)},
          {"batch", OrNull(status.batch)},
          {"pauses_at", StepOrNull(status.pauses_at)},
          {"pause", status.pause},
          {"cause", TextOrNull(DebugStatus::kCauseNames[static_cast<size_t>(status.cause)])},
          {"reason", status.reason},
          {"is_leased", status.is_leased},
          {"dump", NameOrNull(PausedCaptureOf(worker))},
          {"breakpoints", DescribeBreakpoints(status.breakpoints)},
          {"tripped", std::move(tripped)},
          {"framework", status.framework},
          {"detail", status.detail},
          {"problem", TextOrNull(status.problem)}};
}

}  // namespace

std::string WhyNotControllable(const Worker& worker) {
  if (!worker.cannot_watch.empty()) return worker.cannot_watch;
  if (!worker.is_alive()) return "Its trainer has ended. Start the training again to debug it.";
  if (!worker.state.debug)
    return "Its trainer has no debugger. That needs Monitor or a hook, of this version of tensorglass.";
  return {};
}

bool IsPaused(const Worker& worker) {
  return worker.is_alive() && worker.state.debug && worker.state.debug->state == DebugStatus::State::kPaused;
}

std::optional<CaptureAddress> PausedCaptureOf(const Worker& worker) {
  if (!worker.state.debug || !worker.state.debug->has_capture || !IsPaused(worker)) return std::nullopt;
  return CaptureAddress{NameWithin(worker, worker.name, "paused.tgcapture"),
                        Channel(worker.folder).PausedCapture()};
}

std::optional<CaptureAddress> TrippedCaptureOf(const Worker& worker) {
  if (!worker.state.debug || !worker.state.debug->tripped) return std::nullopt;
  const std::string& file = worker.state.debug->tripped->capture;
  if (file.empty()) return std::nullopt;
  const std::string parent = worker.folder.substr(0, worker.folder.rfind('/'));
  return CaptureAddress{NameWithin(worker, "captures", file), fmt::format("{}/captures/{}", parent, file)};
}

Json DescribeDebugWorker(const Worker& worker) {
  const WorkerState& state = worker.state;
  return {{"run", worker.run},
          {"worker", worker.name},
          {"state", kHealthNames[static_cast<size_t>(worker.health)]},
          {"step", StepOrNull(state.step)},
          {"host", state.process.host},
          {"pid", state.process.pid},
          {"cannot_control", TextOrNull(WhyNotControllable(worker))},
          {"debug", state.debug ? DescribeDebugger(worker, *state.debug) : Json()}};
}

}  // namespace tensorglass::live
