#include "analysis/debug_job.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"

namespace tensorglass::debug {
namespace {

using live::DebugStatus;
using live::Worker;
using Action = live::Command::Action;
using Goal = Wait::Goal;
using Outcome = WaitNews::Outcome;

template <class Test>
std::vector<Worker> Those(std::vector<Worker> workers, const Test& test) {
  std::erase_if(workers, std::not_fn(test));
  return workers;
}

bool CanControl(const Worker& worker) {
  return worker.is_alive() && live::WhyNotControllable(worker).empty();
}

bool HasBroken(const Worker& worker) {
  return live::IsPaused(worker) && (worker.state.debug->cause == DebugStatus::Cause::kBreakpoint ||
                                    worker.state.debug->cause == DebugStatus::Cause::kBreakOn);
}

// Empty for a worker that has started or restarted since.
DebugStatus StatusBefore(const Wait& wait, const Worker& worker) {
  const auto found = std::ranges::find(wait.before, worker.folder, &Worker::folder);
  const bool is_same = found != wait.before.end() && found->state.session == worker.state.session;
  return is_same ? found->state.debug.value_or(DebugStatus()) : DebugStatus();
}

std::string DescribeAll(const std::vector<Worker>& workers) {
  constexpr size_t kMostNamed = 3;
  std::vector<std::string> clauses;
  for (const Worker& worker : workers) {
    if (clauses.size() < kMostNamed) clauses.push_back(TitleOf(worker) + " " + DescribeState(worker));
  }
  if (workers.size() > kMostNamed) clauses.push_back(fmt::format("and {} more", workers.size() - kMostNamed));
  return fmt::format("{}", fmt::join(clauses, ", "));
}

std::string PatternFor(std::string_view node) {
  std::string pattern = "^";
  for (const char letter : node) {
    if (std::string_view(R"(\^$.|?*+()[]{})").find(letter) != std::string_view::npos) pattern += '\\';
    pattern += letter;
  }
  return pattern + "(:[0-9]+)?$";
}

}  // namespace

std::string TitleOf(const Worker& worker) {
  return worker.run == "." ? worker.name : worker.run + "/" + worker.name;
}

std::string DescribeState(const Worker& worker) {
  const std::optional<DebugStatus>& status = worker.state.debug;
  const std::optional<int64_t> step = status && status->step ? status->step : worker.state.step;
  std::string at = step ? fmt::format(" at step {}", *step) : "";
  if (!status || !worker.is_alive())
    return fmt::format("{}{}", live::kHealthNames[static_cast<size_t>(worker.health)], at);
  if (status->is_evaluating)
    at += status->batch ? fmt::format(", evaluation batch {}", *status->batch) : ", evaluating";
  if (live::IsPaused(worker)) return "paused" + at;
  std::string moving = step ? "running" + at : "starting";
  if (status->state != DebugStatus::State::kPausing) return moving;
  return moving +
         (status->pauses_at ? fmt::format(", to pause at step {}", *status->pauses_at) : ", to pause");
}

std::string IdentifyMoment(const Worker& worker) { return worker.state.session + DescribeState(worker); }

DumpPlace PlaceOf(const live::CaptureAddress& capture) {
  return {DumpKind::kCapture, capture.path, capture.name};
}

std::vector<Worker> Job::Workers(const std::string& only) {
  target_->ScanIfDue();
  const std::vector<Worker> workers = target_->Workers();
  std::ignore = SendBreakpoints(workers);  // It is tried again next time.
  return Those(workers, [&](const Worker& worker) { return only.empty() || worker.folder == only; });
}

Result<Worker> Job::FindWorker(std::string_view name) {
  const std::vector<Worker> all = Workers();
  std::vector<Worker> found = Those(all, [&](const Worker& worker) { return TitleOf(worker) == name; });
  if (found.empty())
    found = Those(all, [&](const Worker& worker) { return worker.name == name || worker.run == name; });
  if (found.size() == 1) return found.front();
  std::vector<std::string> titles;
  for (const Worker& worker : found.empty() ? all : found) titles.push_back(TitleOf(worker));
  if (titles.empty()) return Failure(fmt::format("There is no worker in {}.", target_->path()));
  return Failure(fmt::format("{} \"{}\". Name one of: {}.",
                             found.empty() ? "No worker is" : "Several workers are", name,
                             fmt::join(titles, ", ")));
}

Result<std::vector<Worker>> Job::Controllable(const std::string& only) {
  const std::vector<Worker> workers = Workers(only);
  if (std::vector<Worker> ready = Those(workers, CanControl); !ready.empty()) return ready;
  if (workers.empty())
    return Failure(
        fmt::format("No job runs in {}. One with a hook or a Monitor can be driven.", target_->path()));
  if (const auto alive = std::ranges::find_if(workers, &Worker::is_alive); alive != workers.end())
    return Failure(live::WhyNotControllable(*alive));
  return Failure(fmt::format("The job has ended: {}.", DescribeAll(workers)));
}

Result<void> Job::Ask(const std::vector<Worker>& workers, const live::Orders& orders) {
  return remote_.Ask(workers, orders).map_error([](const auto& refusal) { return refusal.message; });
}

Result<Wait> Job::Command(const live::Command& command, const std::string& only) {
  Result<std::vector<Worker>> workers = Controllable(only);
  if (!workers) return Failure(workers.error());
  if (command.action == Action::kStep && std::ranges::any_of(*workers, live::IsPaused))
    workers = Those(*workers, live::IsPaused);
  NoteTrips(*workers);
  const Goal goal = command.action == Action::kContinue ? Goal::kOrdersTaken : Goal::kAllPaused;
  return Ask(*workers, {.command = command}).map([&] { return Wait{goal, *workers, only.empty()}; });
}

Result<void> Job::SendBreakpoints(const std::vector<Worker>& workers) {
  for (const Worker& worker : workers) {
    std::vector<live::Condition> wanted;
    for (const auto& [condition, folder] : breakpoints_) {
      if (folder.empty() || folder == worker.folder) wanted.push_back(condition);
    }
    if (wanted == sent_[worker.folder] || !CanControl(worker)) continue;
    if (Result<void> asked = Ask({worker}, {.breakpoints = wanted}); !asked) return asked;
    sent_[worker.folder] = std::move(wanted);
  }
  return {};
}

Result<Wait> Job::SetBreakpoints(std::vector<PlacedCondition> breakpoints) {
  for (const PlacedCondition& placed : breakpoints) {
    if (const Result<void> checked = live::CheckCondition(placed.condition); !checked)
      return Failure(checked.error());
  }
  const Result<std::vector<Worker>> workers = Controllable("");
  // Taking one away needs no trainer.
  if (!workers && breakpoints.size() > breakpoints_.size()) return Failure(workers.error());
  std::swap(breakpoints_, breakpoints);
  const Wait wait{.before = workers.value_or(std::vector<Worker>())};
  const Result<void> sent = SendBreakpoints(wait.before);
  if (!sent) std::swap(breakpoints_, breakpoints);
  return sent ? Result<Wait>(wait) : Failure(sent.error());
}

Result<Wait> Job::Keep(std::string_view node, const std::string& folder) {
  return Controllable(folder).and_then([&](const std::vector<Worker>& workers) {
    return Ask(workers, {.keep = PatternFor(node)}).map([&] { return Wait{.before = workers}; });
  });
}

Result<Wait> Job::NextPause(const std::string& only) {
  Result<std::vector<Worker>> workers = Controllable(only);
  // A job that has ended has its answer ready.
  if (const std::vector<Worker> all = Workers(only);
      !all.empty() && std::ranges::none_of(all, &Worker::is_alive))
    workers = all;
  return workers.map(
      [&](const std::vector<Worker>& found) { return Wait{Goal::kAnyPaused, found, only.empty()}; });
}

bool Job::HasNewTrip(const Worker& worker) const {
  if (!live::TrippedCaptureOf(worker) || live::IsPaused(worker)) return false;
  const auto known = known_trips_.find(worker.folder);
  return known == known_trips_.end() || known->second != worker.state.debug->tripped;
}

void Job::NoteTrips(const std::vector<Worker>& workers) {
  for (const Worker& worker : workers) {
    if (live::TrippedCaptureOf(worker)) known_trips_[worker.folder] = *worker.state.debug->tripped;
  }
}

WaitNews Job::Poll(const Wait& wait) {
  const auto was_there = [&](const Worker& worker) {
    return std::ranges::find(wait.before, worker.folder, &Worker::folder) != wait.before.end();
  };
  const auto has_paused = [&](const Worker& worker) {
    return live::IsPaused(worker) && remote_.IsSettled(worker);
  };
  const std::vector<Worker> all = Workers();
  const std::vector<Worker> asked = Those(all, was_there);
  const std::vector<Worker> watched = Those(all, [&](const Worker& worker) {
    return was_there(worker) || (wait.admits_newcomers && CanControl(worker));
  });
  const std::vector<Worker> paused = Those(watched, has_paused);

  const std::vector<Worker> awaited =
      Those(wait.goal == Goal::kAnyPaused ? watched : asked, [&](const Worker& worker) {
        return worker.is_alive() &&
               !(wait.goal == Goal::kOrdersTaken ? remote_.IsSettled(worker) : has_paused(worker));
      });
  if (wait.goal == Goal::kOrdersTaken && awaited.empty()) return {Outcome::kReached, asked, ""};
  if (wait.goal != Goal::kOrdersTaken) {
    // The others may never get to their pause while one that broke on the way holds them up.
    const bool has_broken = std::ranges::any_of(paused, [&](const Worker& worker) {
      return HasBroken(worker) && worker.state.debug->pause != StatusBefore(wait, worker).pause;
    });
    if (!paused.empty() && (wait.goal == Goal::kAnyPaused || awaited.empty() || has_broken)) {
      NoteTrips(paused);
      return {Outcome::kReached, paused, ""};
    }
    const auto tripped = Those(watched, [&](const Worker& worker) { return HasNewTrip(worker); });
    if (!tripped.empty() && (wait.goal == Goal::kAnyPaused || awaited.empty())) {
      NoteTrips(tripped);
      return {Outcome::kTripped, tripped, ""};
    }
  }

  if (asked.size() < wait.before.size()) return {Outcome::kDied, {}, "A worker's folder is gone."};
  const std::vector<Worker> dead = Those(asked, [](const Worker& worker) {
    return !worker.is_alive() && worker.health != live::Health::kFinished;
  });
  if (!dead.empty())
    return {Outcome::kDied, dead,
            fmt::format("The job has died: {}. Its own output may say why.", DescribeAll(dead))};
  if (awaited.empty())
    return {Outcome::kFinished, asked, fmt::format("The job has ended: {}.", DescribeAll(asked))};
  return {Outcome::kPending, awaited, DescribeAll(awaited)};
}

const Worker& Job::Foremost(const std::vector<Worker>& paused) const {
  if (paused.size() == 1) return paused.front();
  const auto owner_of = [&](const ListedDump& dump) {
    return std::ranges::find_if(paused, [&](const Worker& worker) {
      const std::optional<live::CaptureAddress> capture = live::PausedCaptureOf(worker);
      return capture && capture->path == dump.place.path;
    });
  };
  std::vector<ListedDump> dumps = target_->Dumps();
  std::erase_if(dumps, [&](const ListedDump& dump) { return owner_of(dump) == paused.end(); });
  if (const auto culprit = target_->library().FindCulprit(dumps, std::nullopt); culprit && *culprit)
    return *owner_of(dumps[**culprit]);
  const auto broken = std::ranges::find_if(paused, HasBroken);
  return broken != paused.end() ? *broken : paused.front();
}

void Job::Release() {
  breakpoints_.clear();
  sent_.clear();
  remote_.ReleaseAll();
}

}  // namespace tensorglass::debug
