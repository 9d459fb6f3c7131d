// ls and ps.
#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/debug/command_table.h"
#include "cli/debug/tensor_text.h"

namespace tensorglass::cli::prompt {
namespace {

constexpr int64_t kLinesAround = 5;
constexpr std::string_view kNoSource = "This dump recorded no source lines for this step.";

void ListSources(Session& session, const Arguments& arguments) {
  const Pattern path = arguments.Regex("-p");
  const TensorFilter filter(arguments, true);
  const debug::Case subject = session.Look();
  const Json files = debug::ListSources(subject, session.step()).at("files");
  std::map<std::string, size_t> matches;
  for (const TensorId id :
       arguments.Has("-n") ? filter.Apply(subject, session.step()) : std::vector<TensorId>()) {
    for (const StackFrame& frame : subject.dump.Stack(id)) ++matches[frame.file];
  }
  TextTable table({{"Ops", true}, {"File"}, {""}});
  std::vector<Ink> inks;
  for (const Json& file : files) {
    const std::string name = file.at("file");
    if (!path.Matches(name) || (arguments.Has("-n") && !matches.contains(name))) continue;
    table.AddRow({file.at("ops").dump(), ShortPath(name), file.at("has_source") == true ? "" : "(no text)"});
    inks.push_back(file.at("is_user") == true ? Ink::kPlain : Ink::kFaint);
  }
  ShowTable(session.screen(), table, inks);
  if (inks.empty()) session.screen().Line(files.empty() ? kNoSource : "None matches.");
}

struct Spot {
  std::string file;
  std::optional<int64_t> line;
};

Spot SpotOf(const debug::Case& subject, TensorId id) {
  const Json tensor = debug::DescribeTensor(subject, id);
  const Json& stack = tensor.at("stack");
  if (stack.empty())
    throw CommandError(fmt::format("No source line was recorded for {}.", TextOf(tensor.at("name"))));
  const Json& frame = tensor.at("source").is_null() ? stack.back() : tensor.at("source");
  return {frame.at("file"), frame.at("line").get<int64_t>()};
}

// The end of a file's path, or a tensor. With neither, the first bad op, or else the user's own file.
Spot FindSpot(Session& session, const debug::Case& subject, const std::string& name) {
  const Json files = debug::ListSources(subject, session.step()).at("files");
  if (files.empty()) throw CommandError(std::string(kNoSource));
  for (const TensorId origin : name.empty() ? subject.verdict.origins : std::vector<TensorId>()) {
    if (debug::StepOf(subject.dump.index(), origin) == session.step() && !subject.dump.Stack(origin).empty())
      return SpotOf(subject, origin);
  }
  std::vector<std::string> found;
  for (const Json& entry : files) {
    const std::string file = entry.at("file");
    if (file == name) return {file, std::nullopt};
    if (name.empty() ? entry.at("is_user") == true : file.ends_with("/" + name)) found.push_back(file);
  }
  if (found.size() == 1) return {found.front(), std::nullopt};
  if (!found.empty()) throw CommandError(fmt::format("Name one of these files: {}.", fmt::join(found, ", ")));
  if (const Result<TensorId> id = debug::FindTensor(subject, session.step(), name))
    return SpotOf(subject, *id);
  throw CommandError(
      fmt::format("This step has no source file or tensor \"{}\". `ls` lists its files.", name));
}

std::string DescribeMark(const debug::Verdict& verdict, const Json& mark, size_t most) {
  std::vector<std::string> names;
  for (const Json& tensor : mark.at("tensors")) {
    const TensorId id = tensor.at("id");
    const char* state = verdict.blame[id] == debug::Blame::kOrigin ? " (origin of Inf or NaN)" : " (bad)";
    if (names.size() < most)
      names.push_back(TextOf(tensor.at("name")) + (verdict.IsAtFault(id) ? state : ""));
  }
  const size_t count = mark.at("count");
  if (count > names.size()) names.push_back(fmt::format("{} more", count - names.size()));
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string WithoutTabs(std::string line) {
  for (size_t at = line.find('\t'); at != std::string::npos; at = line.find('\t', at))
    line.replace(at, 1, "    ");
  return line;
}

void PrintSource(Session& session, const Arguments& arguments) {
  const size_t most = arguments.Integer("-m", 0, 4);
  const debug::Case subject = session.Look();
  Screen& screen = session.screen();
  const Spot spot =
      FindSpot(session, subject, arguments.operands().empty() ? "" : arguments.operands().front());
  const Json source = Must(debug::DescribeSource(subject, spot.file, session.step()));
  std::map<int64_t, Json> marks;
  for (const Json& mark : source.at("marks")) marks[mark.at("line")] = mark;

  const auto count = static_cast<int64_t>(source.at("lines").size());
  const bool is_excerpt = spot.line && *spot.line >= 1 && *spot.line <= count && !arguments.Has("-b");
  const int64_t first =
      is_excerpt ? std::max<int64_t>(1, *spot.line - kLinesAround) : arguments.Integer("-b", 1, 1);
  const int64_t last = is_excerpt ? std::min(count, *spot.line + kLinesAround) : count;
  if (first > count) throw CommandError(fmt::format("{} has only {} lines.", spot.file, count));
  screen.Line(spot.file, Ink::kBold);
  for (int64_t number = first; number <= last; ++number) {
    const auto mark = marks.find(number);
    const Ink ink = mark == marks.end() ? Ink::kPlain : InkOf(mark->second);
    screen.Line(fmt::format("{}{:>5}  {}", number == spot.line ? '>' : ' ', number,
                            WithoutTabs(source.at("lines").at(number - 1))),
                ink);
    if (mark == marks.end()) continue;

    screen.Line(fmt::format("        └ {}", DescribeMark(subject.verdict, mark->second, most)), Ink::kFaint);
  }
}

}  // namespace

std::vector<Command> SourceCommands() {
  return {{{"ls", "list_source"},
           "",
           "List the source files that made the step's ops",
           ListSources,
           0,
           0,
           Operand::kOther,
           {{"-p", "--path_filter", "REGEX", "Only these paths"},
            {"-n", "--node_name_filter", "REGEX", "Only the files that made these nodes"}}},
          {{"ps", "print_source"},
           "[FILE|TENSOR]",
           "Print source, with the tensors that each line made",
           PrintSource,
           0,
           1,
           Operand::kSource,
           {{"-b", "--line_begin", "LINE", "From this line on"},
            {"-m", "--max_elements_per_line", "N", "How many tensors to name for a line (4; up to 10)"},
            {"-t", "--tensors", "", "As in tfdbg. Tensors are always named"}},
           "  The end of a file's path is enough. For a tensor, it prints the lines around\n"
           "  its own; with neither, those around the first bad op's."}};
}

}  // namespace tensorglass::cli::prompt
