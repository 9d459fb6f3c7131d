// The commands that list and choose dumps, steps and workers.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/debug/command_table.h"
#include "cli/debug/tensor_text.h"

namespace tensorglass::cli::prompt {
namespace {

using debug::ListedDump;

void Info(Session& session, const Arguments& /*arguments*/) {
  const debug::Case subject = session.Look();
  const DumpIndex& index = subject.dump.index();
  Screen& screen = session.screen();
  std::string kind(kDumpKindNames[static_cast<size_t>(index.kind)]);
  for (const std::string& detail : {index.framework, index.mode}) kind += detail.empty() ? "" : ", " + detail;
  if (index.steps.size() > 1) kind += ", " + CountOf(index.steps.size(), "step");
  screen.Line(fmt::format("{} ({})", debug::TitleOf(*session.place()), kind), Ink::kBold);
  screen.Lines(index.reason);
  for (const std::string& note : index.notes) screen.Line(note, Ink::kFaint);
  ShowStep(screen, subject, session.step());
  if (subject.verdict.origins.empty()) return;
  const TensorId first = subject.verdict.origins.front();
  screen.Line(fmt::format("The first bad tensor is {}, at step {}. See `why`.", NameOf(index, first),
                          index.steps[debug::StepOf(index, first)].number),
              Ink::kRed);
}

void ListSteps(Session& session, const Arguments& arguments) {
  const debug::Case subject = session.Look();
  const std::vector<DumpedStep>& steps = subject.dump.index().steps;
  TextTable table({{""}, {"Step", true}, {"Tensors", true}, {"Inf or NaN", true}, {"Ran"}});
  std::vector<Ink> inks;
  for (size_t at = 0; at < steps.size(); ++at) {
    size_t bad = 0;
    for (TensorId id = steps[at].begin; id < steps[at].end; ++id)
      bad += subject.verdict.IsAtFault(id) ? 1 : 0;
    if (bad == 0 && arguments.Has("-b")) continue;
    table.AddRow({at == session.step() ? "*" : "", std::to_string(steps[at].number),
                  std::to_string(steps[at].end - steps[at].begin), bad == 0 ? "" : std::to_string(bad),
                  fmt::format("{:.80}", steps[at].label)});
    inks.push_back(bad == 0 ? Ink::kPlain : Ink::kYellow);
  }
  ShowTable(session.screen(), table, inks);
  if (inks.empty()) session.screen().Line("No step has a tensor at fault.");
}

// By its whole name, its number in the list, or a part of its name that no other has.
const ListedDump& FindDump(const std::vector<ListedDump>& dumps, const std::string& name) {
  std::vector<const ListedDump*> found;
  for (const ListedDump& dump : dumps) {
    const std::string title = debug::TitleOf(dump.place);
    if (title == name) return dump;
    if (title.find(name) != std::string::npos) found.push_back(&dump);
  }
  if (const size_t number = ParseNumber<size_t>(name).value_or(0); number >= 1 && number <= dumps.size())
    return dumps[number - 1];
  if (found.size() == 1) return *found.front();
  throw CommandError(fmt::format("{} \"{}\". `dumps` lists them, with their numbers.",
                                 found.empty() ? "No dump's name has" : "Several dumps' names have", name));
}

void Dumps(Session& session, const Arguments& arguments) {
  std::ignore = session.target().Scan();
  const std::vector<ListedDump> dumps = session.target().Dumps();
  if (!arguments.operands().empty()) {
    Must(session.Open(FindDump(dumps, arguments.operands().front()).place));
    Info(session, arguments);
    return;
  }
  TextTable table({{""}, {"No.", true}, {"Dump"}, {"Kind"}, {"Step", true}, {"Reason"}});
  std::vector<Ink> inks;
  for (const ListedDump& dump : dumps) {
    inks.push_back(Ink::kPlain);
    table.AddRow(
        {session.place() && session.place()->path == dump.place.path ? "*" : "", std::to_string(inks.size()),
         debug::TitleOf(dump.place), std::string(kDumpKindNames[static_cast<size_t>(dump.place.kind)]),
         dump.heading ? std::to_string(dump.heading->step) : "", dump.heading ? dump.heading->reason : ""});
  }
  ShowTable(session.screen(), table, inks);
  if (dumps.empty()) session.screen().Line("There are no dumps.");
}

std::string RemarkOn(const live::Worker& worker) {
  const std::optional<live::DebugStatus>& status = worker.state.debug;
  const bool is_at_own_break = live::IsPaused(worker) && status->cause == live::DebugStatus::Cause::kBreakOn;
  if (status && status->tripped && (is_at_own_break || !live::IsPaused(worker)))
    return fmt::format("Tripped at step {}. {}", status->tripped->step, status->tripped->reason);
  if (live::IsPaused(worker))
    return (status->cause == live::DebugStatus::Cause::kBreakpoint ? "Tripped. " : "") + status->reason;
  return worker.is_alive() ? live::WhyNotControllable(worker) : "";
}

void Workers(Session& session, const Arguments& arguments) {
  if (!arguments.operands().empty()) {
    const std::string& name = arguments.operands().front();
    const std::optional<live::Worker> worker =
        name == "all" ? std::nullopt : std::optional(Must(session.job().FindWorker(name)));
    session.Choose(worker ? worker->folder : "");
    session.screen().Line(
        fmt::format("Commands are for {}.", worker ? debug::TitleOf(*worker) : "all workers"));
    session.CatchUp();
    return;
  }
  TextTable table({{""}, {"Worker"}, {"State"}, {""}});
  std::vector<Ink> inks;
  for (const live::Worker& worker : session.job().Workers()) {
    const std::string remark = RemarkOn(worker);
    table.AddRow({worker.folder == session.chosen() ? "*" : "", debug::TitleOf(worker),
                  debug::DescribeState(worker), remark});
    inks.push_back(remark.starts_with("Tripped") ? Ink::kRed : Ink::kPlain);
  }
  ShowTable(session.screen(), table, inks);
  if (inks.empty()) session.screen().Line("There are no workers.");
}

}  // namespace

std::vector<Command> PlaceCommands() {
  return {{{"info", "run_info", "ri"}, "", "Describe the dump and the step in view", Info},
          {{"steps"},
           "",
           "List the dump's steps",
           ListSteps,
           0,
           0,
           Operand::kOther,
           {{"-b", "--bad", "", "Only those with a tensor at fault"}}},
          {{"dumps", "dump"},
           "[NAME|N]",
           "List the dumps and captures, or turn to one",
           Dumps,
           0,
           1,
           Operand::kDump},
          {{"workers", "worker"},
           "[NAME|all]",
           "List the workers, or choose whom commands are for",
           Workers,
           0,
           1,
           Operand::kWorker}};
}

}  // namespace tensorglass::cli::prompt
