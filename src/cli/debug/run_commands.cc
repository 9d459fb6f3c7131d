// The commands that move: through the steps of a dump, or a job through its training.
#include <algorithm>

#include <fmt/format.h>

#include "cli/debug/command_table.h"
#include "cli/debug/tensor_text.h"

namespace tensorglass::cli::prompt {
namespace {

using Action = live::Command::Action;
using Outcome = debug::WaitNews::Outcome;

constexpr size_t kMostBadShown = 10;

// Turns to whatever ends the wait. Returns false if that is the job's end.
bool SeeThrough(Session& session, const debug::Wait& wait) {
  session.TurnToJob();
  const debug::WaitNews news = session.Await(wait);
  session.CatchUp();
  if (news.outcome == Outcome::kFinished) session.screen().Line(news.text);
  return news.outcome != Outcome::kFinished;
}

void ShowArrival(Session& session) {
  if (!session.place()) return;
  const debug::Case subject = session.Look();
  ShowStep(session.screen(), subject, session.step());
  const auto is_here = [&](TensorId id) { return debug::StepOf(subject.dump.index(), id) == session.step(); };
  if (const auto origin = std::ranges::find_if(subject.verdict.origins, is_here);
      origin != subject.verdict.origins.end())
    session.screen().Line(fmt::format("It begins at {}. See `why`.", NameOf(subject.dump.index(), *origin)),
                          Ink::kRed);
}

// A step that is counted from the first pause must not be given before it.
void ReachFirstPause(Session& session) {
  if (!session.screen().is_interactive() && !session.place() && session.IsAboutToPause())
    SeeThrough(session, Must(session.job().NextPause(session.chosen())));
}

void Drive(Session& session, const live::Command& command) {
  if (command.action == Action::kStep) ReachFirstPause(session);
  if (SeeThrough(session, Must(session.job().Command(command, session.chosen())))) ShowArrival(session);
}

debug::Wait Resume(Session& session) {
  ReachFirstPause(session);
  debug::Wait wait = Must(session.job().Command({.action = Action::kContinue}, session.chosen()));
  session.TurnToJob();
  session.Await(wait);
  wait.goal = debug::Wait::Goal::kAnyPaused;
  return wait;
}

void Advance(Session& session, int64_t count) {
  if (session.DrivesJob()) {
    Drive(session, {.action = Action::kStep, .count = count});
    return;
  }
  const std::vector<DumpedStep>& steps = session.Look().dump.index().steps;
  if (static_cast<size_t>(count) >= steps.size() - session.step()) {
    throw CommandError(
        fmt::format("The dump ends at step {}, and this is step {}. `run-to N` also goes back.",
                    steps.back().number, steps[session.step()].number));
  }
  session.GoToStep(session.step() + count);
  ShowArrival(session);
}

void RunTo(Session& session, const Arguments& arguments) {
  const int64_t number = ToInteger(arguments.operands().back(), "The step", 0);
  if (session.DrivesJob()) {
    Drive(session, {.action = Action::kRunTo, .step = number});
    return;
  }
  const std::vector<DumpedStep>& steps = session.Look().dump.index().steps;
  const auto found = std::ranges::find(steps, number, &DumpedStep::number);
  if (found == steps.end()) {
    throw CommandError(fmt::format("The dump has no step {}. Its steps go from {} to {}.", number,
                                   steps.front().number, steps.back().number));
  }
  session.GoToStep(found - steps.begin());
  ShowArrival(session);
}

// Returns whether there are any.
bool ShowBad(Session& session, const TensorFilter& filter) {
  const debug::Case subject = session.Look();
  const std::vector<TensorId> bad = filter.Apply(subject, session.step());
  if (bad.empty()) return false;
  std::vector<Json> rows;
  for (size_t i = 0; i < std::min(bad.size(), kMostBadShown); ++i)
    rows.push_back(debug::DescribeRow(subject, bad[i]));
  ShowStep(session.screen(), subject, session.step());
  ShowRows(session.screen(), rows);
  if (bad.size() > rows.size())
    session.screen().Line(
        fmt::format("and {} more, which `lt -f {}` lists.", bad.size() - rows.size(), kBadFilter));
  return true;
}

void SearchDump(Session& session, const TensorFilter& filter) {
  const debug::Case subject = session.Look();
  const DumpIndex& index = subject.dump.index();
  if (const std::string why = debug::WhyNotJudged(index, debug::TitleOf(*session.place())); !why.empty())
    throw CommandError(why);
  // tfdbg starts before the first run, so that one counts until it has been left.
  for (size_t step = session.step() + (session.has_moved() ? 1 : 0); step < index.steps.size(); ++step) {
    if (filter.Apply(subject, step).empty()) continue;
    session.GoToStep(step);
    ShowBad(session, filter);
    return;
  }
  session.screen().Line(
      fmt::format("No {}step has a tensor that passes {}.", session.has_moved() ? "later " : "", kBadFilter));
}

// Whether the pause is of the one condition that `run -f` set, rather than of anything else.
bool IsPausedOnlyFor(Session& session, const Session::Breakpoints& others) {
  const auto is_of_breakpoint = [](const live::Worker& worker) {
    return live::IsPaused(worker) && worker.state.debug->cause == live::DebugStatus::Cause::kBreakpoint;
  };
  return others.empty() && std::ranges::any_of(session.job().Workers(session.chosen()), is_of_breakpoint);
}

void SearchJob(Session& session, const TensorFilter& filter, bool is_among_ops) {
  ReachFirstPause(session);
  const Session::Breakpoints others = session.breakpoints();
  Session::Breakpoints all = others;
  debug::PlacedCondition& own = all[0];  // No number that a user sees.
  own.condition.is_among_ops = is_among_ops;
  own.folder = session.chosen();
  session.SetBreakpoints(all);
  try {
    while (SeeThrough(session, Resume(session)) && session.place() && !ShowBad(session, filter)) {
      // If something bad was there, it is left out or allowed.
      if (session.Look().dump.index().tensors.empty() || !IsPausedOnlyFor(session, others)) break;
    }
  } catch (const CommandError&) {
    session.SetBreakpoints(others);
    throw;
  }
  session.Await(session.SetBreakpoints(others));
}

void Run(Session& session, const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  if (!operands.empty() && (operands.size() != 2 || operands.front() != "to"))
    throw CommandError("Say `run -t N` for N steps, or `run to N` for step N.");
  if (static_cast<int>(!operands.empty()) + static_cast<int>(arguments.Has("-t")) +
          static_cast<int>(arguments.Has("-f")) >
      1)
    throw CommandError("Give only one of -t, -f and `to`.");
  if (!arguments.Has("-f") && (arguments.Has("-fenn") || arguments.Has("--ops")))
    throw CommandError(fmt::format("-fenn and --ops go with -f {}.", kBadFilter));
  if (!operands.empty()) {
    RunTo(session, arguments);
  } else if (!arguments.Has("-f")) {
    Advance(session, arguments.Integer("-t", 1, 1));
  } else if (const TensorFilter filter(arguments, false); session.DrivesJob()) {
    SearchJob(session, filter, arguments.Has("--ops"));
  } else {
    SearchDump(session, filter);
  }
}

void Step(Session& session, const Arguments& arguments) {
  Advance(session,
          arguments.operands().empty() ? 1 : ToInteger(arguments.operands().front(), "The count", 1));
}

void Continue(Session& session, const Arguments& /*arguments*/) {
  const debug::Wait wait = Resume(session);
  // A script that only sets a job free must not last as long as the job.
  const auto may_break = [](const live::Worker& worker) { return !worker.state.debug->breakpoints.empty(); };
  if (session.breakpoints().empty() &&
      !(session.screen().is_interactive() && std::ranges::any_of(wait.before, may_break))) {
    session.screen().Line("The job goes on.");
  } else if (SeeThrough(session, wait)) {
    ShowArrival(session);
  }
}

void WaitForPause(Session& session, const Arguments& /*arguments*/) {
  if (SeeThrough(session, Must(session.job().NextPause(session.chosen())))) ShowArrival(session);
}

}  // namespace

std::vector<Command> RunCommands() {
  return {{{"run", "r"},
           "",
           "Go one step on, or -t N steps, or until -f has_inf_or_nan",
           Run,
           0,
           2,
           Operand::kOther,
           {{"-t", "--times", "N", "This many steps"},
            {"-f", "--till_filter_pass", "FILTER", "Until a tensor passes has_inf_or_nan"},
            {"-fenn", "--filter_exclude_node_names", "REGEX", "Other than of these nodes"},
            {"--ops", "", "", "Have a job check every op, which is slow"}},
           "  Without --ops a job checks its loss and gradients, or the tensors given to\n"
           "  its Monitor."},
          {{"step", "s"}, "[N]", "Go N steps on", Step, 0, 1},
          {{"run-to", "until"}, "N", "Go to step N", RunTo, 1, 1},
          {{"pause"},
           "",
           "Pause the job",
           [](Session& session, const Arguments&) { Drive(session, {.action = Action::kPause}); }},
          {{"continue", "c"}, "", "Let the job go on, and wait if a breakpoint is set", Continue},
          {{"wait"}, "", "Wait until the job pauses, trips or ends", WaitForPause}};
}

}  // namespace tensorglass::cli::prompt
