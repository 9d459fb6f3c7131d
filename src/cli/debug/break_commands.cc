// break, delete, breakpoints and allow.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/debug/command_table.h"
#include "cli/debug/condition_text.h"
#include "cli/debug/tensor_text.h"

namespace tensorglass::cli::prompt {
namespace {

using live::Condition;

void Break(Session& session, const Arguments& arguments) {
  Condition condition = ReadCondition(arguments.operands());
  condition.is_among_ops = arguments.Has("--ops");
  Must(live::CheckCondition(condition));
  Session::Breakpoints breakpoints = session.breakpoints();
  const int64_t number = session.NextBreakpointNumber();
  breakpoints[number] = {condition, session.chosen()};
  session.Await(session.SetBreakpoints(std::move(breakpoints)));
  session.screen().Line(fmt::format("Breakpoint {}: {}", number, Spell(condition)));
}

void Delete(Session& session, const Arguments& arguments) {
  Session::Breakpoints left = session.breakpoints();
  for (const std::string& word : arguments.operands()) {
    if (word != "all" && left.erase(ToInteger(word, "A breakpoint's number", 1)) == 0)
      throw CommandError(fmt::format("You have no breakpoint {}. `breakpoints` lists them.", word));
  }
  if (arguments.operands().empty() || arguments.operands().front() == "all") left.clear();
  const size_t deleted = session.breakpoints().size() - left.size();
  session.Await(session.SetBreakpoints(std::move(left)));
  session.screen().Line(fmt::format("Deleted {}.", CountOf(deleted, "breakpoint")));
}

void ListBreakpoints(Session& session, const Arguments& /*arguments*/) {
  const std::vector<live::Worker> workers = session.job().Workers();
  TextTable table({{"No.", true}, {"Condition"}, {"Worker"}, {"Set by"}});
  std::vector<Ink> inks;
  for (const auto& [number, placed] : session.breakpoints()) {
    const auto worker = std::ranges::find(workers, placed.folder, &live::Worker::folder);
    table.AddRow({std::to_string(number), Spell(placed.condition),
                  worker == workers.end() ? "all" : debug::TitleOf(*worker), "you"});
    inks.push_back(Ink::kPlain);
  }
  for (const live::Worker& worker : workers) {
    if (!worker.is_alive() || !worker.state.debug) continue;
    for (const auto& [condition, viewer] : worker.state.debug->breakpoints) {
      if (viewer == session.job().viewer()) continue;
      table.AddRow(
          {"", Spell(condition), debug::TitleOf(worker), viewer.empty() ? "break_on" : "another viewer"});
      inks.push_back(Ink::kPlain);
    }
  }
  ShowTable(session.screen(), table, inks);
  if (inks.empty()) session.screen().Line("There are no breakpoints.");
}

void Allow(Session& session, const Arguments& arguments) {
  const Allowance own = session.dump() != nullptr ? session.dump()->index().allowance : Allowance();
  Allowance allowance = arguments.Has("--none") ? Allowance() : session.allowance().value_or(own);
  if (arguments.Has("--negative-infinity")) allowance.negative_infinity = true;
  for (const std::string& operand : arguments.operands()) {
    if (operand == "-inf") {
      allowance.negative_infinity = true;
    } else {
      Must(Pattern::Compile(operand));
      allowance.ops += (allowance.ops.empty() ? "" : "|") + operand;
    }
  }
  Must(Pattern::Compile(allowance.ops));
  if (allowance != session.allowance().value_or(own)) session.Allow(allowance);
  Screen& screen = session.screen();
  if (!allowance.ops.empty())
    screen.Line(fmt::format("Allowed: Inf and NaN from ops that match {}", allowance.ops));
  if (allowance.negative_infinity) screen.Line("Allowed: -Inf");
  if (allowance == Allowance()) screen.Line("No Inf or NaN is allowed.");
}

}  // namespace

std::vector<Command> BreakCommands() {
  constexpr size_t kMany = 64;
  return {{{"break", "b"},
           "CONDITION",
           "Pause the job when a condition holds",
           Break,
           1,
           6,
           Operand::kCondition,
           {{"--ops", "", "", "Look at every op's output too, which is slow"}},
           "  break nan [REGEX]\n"
           "  break min|max|mean|std|norm [REGEX] above|below X\n"
           "  break scalar [REGEX] above|below X\n"
           "\n"
           "  REGEX chooses among loss, gradients/NAME and weights/NAME, or the tensors\n"
           "  given to a Monitor; for scalar, among the logged ones. > and < also serve:\n"
           "    break norm ^gradients/ > 100"},
          {{"delete", "d"}, "[N...]", "Delete your breakpoints: these, or all", Delete, 0, kMany},
          {{"breakpoints", "bl"}, "", "List the breakpoints", ListBreakpoints},
          {{"allow"},
           "[REGEX|-inf]",
           "Take some ops' Inf and NaN, or any -Inf, as meant",
           Allow,
           0,
           kMany,
           Operand::kTensor,
           {{"--negative-infinity", "", "", "The same as -inf"},
            {"--none", "", "", "Take back all that was allowed"}},
           "  REGEX is for the names or types of ops. It changes what is blamed here, and\n"
           "  not what makes the job break: give the hook allow= for that."}};
}

}  // namespace tensorglass::cli::prompt
