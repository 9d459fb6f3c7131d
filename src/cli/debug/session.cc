#include "cli/debug/session.h"

#include <algorithm>
#include <filesystem>
#include <thread>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/console.h"
#include "storage/files.h"

namespace tensorglass::cli::prompt {
namespace {

using live::DebugStatus;
using live::Worker;
using Outcome = debug::WaitNews::Outcome;

// For a wait that a script did not ask for.
constexpr double kUnaskedPatience = 60;

// A run keeps its captures beside its workers' folders.
bool IsOfRunOf(const DumpPlace& capture, const Worker& worker) {
  return IsWithin(capture.path, std::filesystem::path(worker.folder).parent_path().native());
}

}  // namespace

Session::Session(std::shared_ptr<debug::Target> target, Settings settings)
    : target_(std::move(target)),
      settings_(std::move(settings)),
      screen_(settings_.is_interactive),
      job_(target_) {}

std::string Session::Prompt() const {
  if (dump() == nullptr || dump()->index().steps.empty()) return "debug> ";
  const std::string name = shown_worker_ ? debug::TitleOf(*shown_worker_) + " paused at"
                                         : std::filesystem::path(place_->path).filename().string();
  return EscapeForTerminal(fmt::format("{} step {}> ", name, dump()->index().steps[step_].number));
}

void Session::Leave() {
  job_.Release();
  if (!screen_.is_interactive()) return;
  for (const Worker& worker : job_.Workers()) {
    if (live::IsPaused(worker) && !worker.state.debug->is_leased) {
      screen_.Line(fmt::format("{} stays {}. To let it go on, attach again and say `continue`.",
                               debug::TitleOf(worker), debug::DescribeState(worker)));
    }
  }
}

Result<void> Session::Open(const DumpPlace& place) {
  const Result<debug::OpenedDump> opened = target_->library().Open(place, allowance());
  if (!opened) return Failure(opened.error());
  Close();
  place_ = place;
  opened_ = *opened;
  for (const Finding& finding : dump()->index().findings) PrintFinding(finding);
  return {};
}

void Session::Close() {
  place_.reset();
  shown_worker_.reset();
  opened_ = {};
  step_ = 0;
  has_moved_ = false;
}

debug::Case Session::Look() {
  if (!place_) WaitForSomethingToSee();
  // What has been deleted since can still be looked at, as far as it was read.
  if (auto opened = target_->library().Open(*place_, allowance()); opened) {
    opened_ = *opened;
  } else {
    opened_.verdict = std::make_shared<debug::Verdict>(
        Must(debug::Judge(*dump(), allowance().value_or(dump()->index().allowance))));
  }
  const DumpIndex& index = dump()->index();
  if (index.steps.empty()) throw CommandError(debug::WhyNotJudged(index, debug::TitleOf(*place_)));
  step_ = std::min(step_, index.steps.size() - 1);
  return opened_.subject();
}

void Session::WaitForSomethingToSee() {
  const bool may_break = std::ranges::any_of(job_.Workers(chosen_), [](const Worker& worker) {
    return worker.is_alive() && worker.state.debug && !worker.state.debug->breakpoints.empty();
  });
  if (IsAboutToPause() || (may_break && !screen_.is_interactive())) {
    const Result<debug::Wait> wait = job_.NextPause(chosen_);

    if (wait) Await(*wait, screen_.is_interactive() ? std::nullopt : std::optional(kUnaskedPatience));
  }
  CatchUp();
  if (place_) return;
  const std::string saved = target_->Dumps().empty() ? "" : " `dumps` lists what else there is.";
  if (!HasLiveWorker()) throw CommandError("The job has ended, so it has no step to show." + saved);
  throw CommandError("The job is running, so it has no step to show. Say `pause`, or `wait` for a break." +
                     saved);
}

void Session::GoToStep(size_t step) {
  step_ = step;
  has_moved_ = true;
}

Result<TensorId> Session::Find(std::string_view name, const Arguments& arguments) const {
  std::optional<size_t> occurrence;
  if (arguments.Has("-n")) occurrence = arguments.Integer("-n", 0, 0);
  return debug::FindTensor(opened_.subject(), step_, name, occurrence);
}

DenseTensor Session::ValueOf(TensorId tensor) {
  if (!shown_worker_ || !Must(dump()->Facts(tensor)).is_held) return Must(dump()->Value(tensor));
  const DumpIndex& index = dump()->index();
  const std::string pause = debug::IdentifyMoment(*shown_worker_);
  const debug::WaitNews news =
      Await(Must(job_.Keep(index.ops[index.tensors[tensor].op].name, shown_worker_->folder)));
  if (news.workers.empty() || debug::IdentifyMoment(news.workers.front()) != pause)
    throw CommandError("The trainer went on before it gave the values.");
  if (tensor >= Look().dump.index().tensors.size()) throw CommandError("The capture has changed. Try again.");
  return Must(dump()->Value(tensor));
}

void Session::Choose(std::string folder) {
  chosen_ = std::move(folder);
  TurnToJob();
}

void Session::TurnToJob() {
  Close();
  told_pauses_.clear();
}

bool Session::HasLiveWorker() { return std::ranges::any_of(job_.Workers(chosen_), &Worker::is_alive); }

bool Session::IsAboutToPause() {
  return std::ranges::any_of(job_.Workers(chosen_), [](const Worker& worker) {
    return worker.is_alive() && worker.state.debug &&
           worker.state.debug->state != DebugStatus::State::kRunning;
  });
}

// A capture of a run that has ended must not move the other jobs of a sweep.
bool Session::DrivesJob() {
  if (!place_) return true;
  if (place_->kind != DumpKind::kCapture) return false;
  return std::ranges::any_of(job_.Workers(chosen_), [&](const Worker& worker) {
    return worker.is_alive() && (shown_worker_ || !chosen_.empty() || IsOfRunOf(*place_, worker));
  });
}

void Session::CatchUp() {
  const std::vector<Worker> workers = job_.Workers(chosen_);
  std::vector<Worker> paused;
  std::map<std::string, std::string> pauses;
  bool has_news = false;
  for (const Worker& worker : workers) {
    if (!live::IsPaused(worker)) continue;
    paused.push_back(worker);
    pauses[worker.folder] = debug::IdentifyMoment(worker);
    if (told_pauses_[worker.folder] == pauses[worker.folder]) continue;
    has_news = true;
    screen_.Line(fmt::format("{} {}. {}", debug::TitleOf(worker), debug::DescribeState(worker),
                             worker.state.debug->reason),
                 Ink::kBold);
    if (!worker.state.debug->problem.empty()) screen_.Line(worker.state.debug->problem, Ink::kYellow);
  }
  told_pauses_ = pauses;
  if (shown_worker_ && !pauses.contains(shown_worker_->folder)) {
    screen_.Line(fmt::format("{} is no longer paused.", debug::TitleOf(*shown_worker_)));
    Close();
  }
  if (!paused.empty() && (has_news || !place_)) {
    // Unless another has more to show, a step stays with the same worker.
    std::ranges::stable_partition(paused, [&](const Worker& worker) { return worker.folder == last_shown_; });
    TurnToPause(job_.Foremost(paused));
    if (shown_worker_ && paused.size() > 1)
      screen_.Line(fmt::format("Showing {}.", debug::TitleOf(*shown_worker_)));
  }
  CatchUpOnTrips(workers, paused.empty());
}

void Session::TurnToPause(const Worker& worker) {
  Close();
  const std::optional<live::CaptureAddress> capture = live::PausedCaptureOf(worker);
  if (!capture) return;
  const Result<void> opened = Open(debug::PlaceOf(*capture));
  if (!opened) PrintMessage(opened.error());
  if (opened) shown_worker_ = worker;
  last_shown_ = worker.folder;
}

void Session::CatchUpOnTrips(const std::vector<Worker>& workers, bool may_turn) {
  for (const Worker& worker : workers) {
    const std::optional<live::CaptureAddress> capture = live::TrippedCaptureOf(worker);
    if (!capture) continue;
    const live::Trip& trip = *worker.state.debug->tripped;
    if (std::exchange(told_trips_[worker.folder], trip) == trip || live::IsPaused(worker)) continue;
    screen_.Line(fmt::format("{} tripped at step {}. {}", debug::TitleOf(worker), trip.step, trip.reason),
                 Ink::kBold);
    if (may_turn && !place_ && Open(debug::PlaceOf(*capture)))
      screen_.Line(fmt::format("Showing {}.", capture->name));
  }
}

void Session::IgnoreNewsSoFar() {
  for (const Worker& worker : job_.Workers()) {
    if (live::IsPaused(worker)) told_pauses_[worker.folder] = debug::IdentifyMoment(worker);
    if (live::TrippedCaptureOf(worker)) told_trips_[worker.folder] = *worker.state.debug->tripped;
  }
}

debug::WaitNews Session::Await(const debug::Wait& wait, std::optional<double> patience) {
  screen_.Flush();
  if (settings_.timeout) patience = settings_.timeout;
  const auto start = live::Clock::now();
  ProgressLine line;
  while (true) {
    debug::WaitNews news = job_.Poll(wait);
    if (news.outcome == Outcome::kDied) throw CommandError(news.text);
    // So that CatchUp turns to it, even if it has told of it before.
    for (const Worker& worker : news.workers) {
      if (news.outcome == Outcome::kTripped) told_trips_.erase(worker.folder);
    }
    if (news.outcome != Outcome::kPending) return news;
    if (IsInterrupted()) throw CommandError(fmt::format("Stopped waiting: {}.", news.text));
    if (patience && std::chrono::duration<double>(live::Clock::now() - start).count() > *patience) {
      throw CommandError(fmt::format("Gave up after {:g} seconds: {}. To wait longer, use --timeout.",
                                     *patience, news.text));
    }
    // A line that wraps could not be rewritten.
    const std::string progress = EscapeForTerminal(fmt::format("Waiting (Ctrl+C to stop): {}", news.text));
    line.Update(fmt::format("{:.{}}", progress, screen_.width() - 1));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

debug::Wait Session::SetBreakpoints(Breakpoints breakpoints) {
  std::vector<debug::PlacedCondition> conditions;
  for (const auto& [number, placed] : breakpoints) conditions.push_back(placed);
  debug::Wait wait = Must(job_.SetBreakpoints(std::move(conditions)));
  breakpoints_ = std::move(breakpoints);
  return wait;
}

}  // namespace tensorglass::cli::prompt
