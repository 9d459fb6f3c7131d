#include <unistd.h>

#include <csignal>
#include <iostream>
#include <thread>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/debug/command_table.h"
#include "cli/debug/line_editor.h"
#include "live/json.h"

namespace tensorglass::cli {
namespace {

using debug::ListedDump;
using prompt::Session;

std::optional<Allowance> AllowanceOf(const DebugArguments& arguments) {
  if (!arguments.allow && !arguments.allow_negative_infinity) return std::nullopt;
  return Allowance{arguments.allow.value_or(""), arguments.allow_negative_infinity};
}

// A trainer's first state can be out before it has said that it waits at its start, or is armed.
bool IsUnderWay(const live::Worker& worker) {
  const std::optional<live::DebugStatus>& status = worker.state.debug;
  return worker.is_alive() && (!status || status->step || !status->breakpoints.empty() ||
                               status->state != live::DebugStatus::State::kRunning);
}

Result<void> Find(debug::Target& target, const DebugArguments& arguments) {
  const auto start = live::Clock::now();
  ProgressLine line;
  while (true) {
    Result<void> scanned = target.Scan();
    if (!arguments.wait || !target.Dumps().empty()) return scanned;
    if (!arguments.first_bad && std::ranges::any_of(target.Workers(), IsUnderWay)) return scanned;
    if (arguments.timeout &&
        std::chrono::duration<double>(live::Clock::now() - start).count() > *arguments.timeout)
      return scanned;
    line.Update(arguments.first_bad ? "Waiting for a dump" : "Waiting for a job or a dump");
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

Result<std::vector<ListedDump>> ChooseDumps(const debug::Target& target, const Pattern& pattern) {
  std::vector<ListedDump> dumps = target.Dumps();
  if (dumps.empty()) return Failure(target.ExplainNoDump());
  const std::string example = debug::TitleOf(dumps.front().place);
  std::erase_if(dumps, [&](const ListedDump& dump) { return !pattern.Matches(debug::TitleOf(dump.place)); });
  if (dumps.empty())
    return Failure(
        fmt::format(R"(No dump's name matches "{}". One is named "{}".)", pattern.text(), example));
  return dumps;
}

Result<debug::DumpSearch> SearchWithProgress(const debug::Target& target,
                                             const std::vector<ListedDump>& dumps,
                                             const std::optional<Allowance>& allowance) {
  ProgressLine line;
  return target.Search(dumps, allowance, [&](size_t done) {
    line.Update(fmt::format("Reading: {} of {} dumps", done, dumps.size()));
    return true;
  });
}

Result<std::string> AnswerFirstBad(const debug::Target& target, const Pattern& pattern,
                                   const DebugArguments& arguments) {
  const Result<std::vector<ListedDump>> dumps = ChooseDumps(target, pattern);
  if (!dumps) return Failure(dumps.error());
  const Result<debug::DumpSearch> search = SearchWithProgress(target, *dumps, AllowanceOf(arguments));
  if (!search) return Failure(search.error());
  for (const Finding& finding : search->damage) PrintFinding(finding);
  if (!search->culprit && dumps->size() == 1 && !search->gaps.empty()) return Failure(search->gaps.front());
  for (const std::string& gap : search->gaps) PrintMessage(gap);

  if (!search->culprit) {
    if (!search->gaps.empty())
      return Failure("Not every dump could be judged. Choose among them with --dump REGEX.");
    if (arguments.as_json) return live::Dump({{"first_bad", nullptr}}) + "\n";
    return fmt::format("No tensor is at fault in {}{}.\n", CountOf(dumps->size(), "dump"),
                       search->damage.empty() ? "" : ", as far as could be read");
  }
  const DumpPlace& place = search->culprit->place;
  return target.library().Open(place, AllowanceOf(arguments)).map([&](const debug::OpenedDump& opened) {
    if (!arguments.as_json) {
      return fmt::format("{}\nDump: {}\n", debug::ExplainFirstBad(opened.subject()),
                         EscapeForTerminal(place.path));
    }
    debug::Json answer = debug::DescribeFirstBad(opened.subject());
    if (!answer.is_null())
      answer.update({{"dump", place.name}, {"path_on_disk", EscapeInvalidUtf8(place.path)}});
    return live::Dump({{"first_bad", std::move(answer)}}) + "\n";
  });
}

// A job that is paused, or about to be, comes before what was saved earlier, unless a dump was named.
Result<void> Begin(Session& session, const Pattern& pattern) {
  const bool has_job = session.HasLiveWorker();
  if (has_job && pattern.text().empty()) {
    session.CatchUp();
    if (session.place() || session.IsAboutToPause() || session.target().Dumps().empty()) return {};
  }
  const Result<std::vector<ListedDump>> dumps = ChooseDumps(session.target(), pattern);
  if (!dumps)
    return Failure(dumps.error() + (pattern.text().empty() ? " To wait for a job, add --wait." : ""));
  const Result<debug::DumpSearch> search = SearchWithProgress(session.target(), *dumps, session.allowance());
  if (!search) return Failure(search.error());
  session.IgnoreNewsSoFar();
  // One that is damaged is passed over, unless there is nothing else to turn to.
  Result<void> opened = session.Open(search->culprit.value_or(dumps->front()).place);
  for (size_t next = 1; !opened && next < dumps->size(); ++next) opened = session.Open((*dumps)[next].place);
  return has_job ? Result<void>() : opened;
}

// Returns the exit status.
int Converse(Session& session) {
  prompt::Screen& screen = session.screen();
  std::optional<prompt::LineEditor> editor;
  if (screen.is_interactive()) {
    editor.emplace([&](std::string_view line) { return prompt::Complete(session, line); });
    prompt::Greet(session);
  }
  bool has_failed = false;
  while (!session.is_over() && prompt::EndingSignal() == 0) {
    screen.Flush();
    if (!screen.failure().empty() || (!editor && prompt::IsInterrupted())) break;
    prompt::ForgetInterruption();
    std::optional<std::string> line = editor ? editor->Read(session.Prompt()) : "";
    if (!line || (!editor && !std::getline(std::cin, *line))) break;
    if (editor) prompt::ForgetInterruption();
    has_failed |= !prompt::RunLine(session, *line);
  }
  session.Leave();
  screen.Flush();
  if (!screen.failure().empty()) return Fail(kFailure, screen.failure());
  return !editor && has_failed ? kFailure : 0;
}

}  // namespace

int Execute(const DebugArguments& arguments) {
  const Result<Pattern> pattern = Pattern::Compile(arguments.dump_pattern);
  if (!pattern) return Fail(kUsageError, pattern.error());
  if (const Result<Pattern> allowed = Pattern::Compile(arguments.allow.value_or("")); !allowed)
    return Fail(kUsageError, allowed.error());
  const Result<std::shared_ptr<debug::Target>> target = debug::Target::At(arguments.path);
  if (!target) return Fail(kFailure, target.error());
  if (const Result<void> found = Find(**target, arguments); !found) return Fail(kFailure, found.error());
  for (const Finding& obstacle : (*target)->Obstacles()) PrintFinding(obstacle);

  if (arguments.first_bad) {
    const Result<void> printed = AnswerFirstBad(**target, *pattern, arguments).and_then(PrintResult);
    return printed ? 0 : Fail(kFailure, printed.error());
  }
  const bool is_interactive = isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
  Session session(*target, {is_interactive, AllowanceOf(arguments), arguments.timeout});
  if (const Result<void> begun = Begin(session, *pattern); !begun) return Fail(kFailure, begun.error());
  prompt::CatchSignals();
  const int status = Converse(session);

  // The job is released, so the signal may now do what it would have done.
  int ending = prompt::EndingSignal();
  if (ending == 0 && !is_interactive && prompt::IsInterrupted()) ending = SIGINT;
  if (ending != 0 && std::signal(ending, SIG_DFL) != SIG_ERR) std::raise(ending);
  return status;
}

}  // namespace tensorglass::cli
