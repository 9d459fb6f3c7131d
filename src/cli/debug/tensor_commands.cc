// first-bad, lt, ni, li and lo.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/debug/command_table.h"
#include "cli/debug/tensor_text.h"

namespace tensorglass::cli::prompt {
namespace {

constexpr size_t kMostRowsUnasked = 2000;
constexpr int64_t kUsualDepth = 20;
constexpr int64_t kGreatestDepth = 1000;  // The tree is walked by recursion.

void StopIfInterrupted() {
  if (IsInterrupted()) throw CommandError("Stopped.");
}

void ShowPath(Screen& screen, const Json& tensor) {
  const Json& path = tensor.at("path");
  if (path.empty()) return;
  ShowRows(screen, path.get<std::vector<Json>>());
  if (const size_t whole = tensor.value("path_length", path.size()); whole > path.size())
    screen.Line(fmt::format("That is {} of {}.", path.size(), CountOf(whole, "tensor")));
}

void FirstBad(Session& session, const Arguments& arguments) {
  const debug::Case subject = session.Look();
  Screen& screen = session.screen();
  if (!arguments.operands().empty()) {
    const Json tensor =
        debug::DescribeTensor(subject, Must(session.Find(arguments.operands().front(), arguments)));
    if (tensor.at("path").empty()) screen.Line(fmt::format("It is not at fault: {}", Headline(tensor)));
    ShowPath(screen, tensor);
    return;
  }
  const DumpIndex& index = subject.dump.index();
  if (const std::string why = debug::WhyNotJudged(index, debug::TitleOf(*session.place())); !why.empty())
    throw CommandError(why);
  if (subject.verdict.origins.empty()) {
    screen.Line("No tensor is at fault.");
    for (const std::string& note : index.notes) screen.Line(note, Ink::kFaint);
    return;
  }
  const std::string explanation = debug::ExplainFirstBad(subject);
  std::string_view rest = explanation;
  screen.Line(TakeUntil(rest, '\n'), Ink::kRed);
  screen.Lines(rest);
  const size_t step = debug::StepOf(index, subject.verdict.origins.front());
  if (step != session.step()) screen.Line(fmt::format("Now at step {}.", index.steps[step].number));
  session.GoToStep(step);
}

void Sort(const debug::Case& subject, std::vector<TensorId>& tensors, std::string_view key) {
  const DumpIndex& index = subject.dump.index();
  if (key == "tensor_name") {
    std::ranges::stable_sort(tensors, NaturalLess,
                             [&](TensorId id) -> std::string_view { return NodeOf(index, id); });
  } else if (key == "op_type") {
    std::ranges::stable_sort(
        tensors, {}, [&](TensorId id) -> std::string_view { return index.ops[index.tensors[id].op].type; });
  } else if (key == "dump_size") {
    std::map<TensorId, uint64_t> counts;
    for (const TensorId id : tensors) {
      StopIfInterrupted();
      counts[id] = subject.dump.Facts(id).value_or(TensorFacts()).health.count.value_or(0);
    }
    std::ranges::stable_sort(tensors, {}, [&](TensorId id) { return counts[id]; });
  } else if (!key.empty() && key != "timestamp") {
    throw CommandError(
        fmt::format("Cannot sort by \"{}\". Use timestamp, dump_size, op_type or tensor_name.", key));
  }
}

void ListTensors(Session& session, const Arguments& arguments) {
  const TensorFilter filter(arguments, true);
  const debug::Case subject = session.Look();
  Screen& screen = session.screen();
  const std::string why = debug::WhyNotJudged(subject.dump.index(), debug::TitleOf(*session.place()));
  if (arguments.Has("-f") && !why.empty()) throw CommandError(why);
  std::vector<TensorId> tensors = filter.Apply(subject, session.step());
  Sort(subject, tensors, arguments.Text("-s"));
  if (arguments.Has("-r")) std::ranges::reverse(tensors);

  const size_t matches = tensors.size();
  if (screen.is_interactive() && !arguments.Has("-a")) tensors.resize(std::min(matches, kMostRowsUnasked));
  std::vector<Json> rows;
  for (const TensorId id : tensors) {
    StopIfInterrupted();
    rows.push_back(debug::DescribeRow(subject, id));
  }
  ShowStep(screen, subject, session.step());
  ShowRows(screen, rows);
  if (matches == 0) screen.Line("None matches.");
  if (rows.size() < matches)
    screen.Line(fmt::format("That is {} of {}. Add -a for all.", rows.size(), matches));
}

void ShowStack(Screen& screen, const Json& stack) {
  screen.Line(stack.empty() ? "No traceback was recorded." : "Traceback, innermost last:", Ink::kBold);
  for (const Json& frame : stack) {
    const Ink ink = frame.at("is_user") == true ? Ink::kPlain : Ink::kFaint;
    screen.Line(fmt::format("  {}:{} in {}", ShortPath(frame.at("file")), frame.at("line").dump(),
                            TextOf(frame.at("function"))),
                ink);
    const std::string text = TextOf(frame.at("text"));
    if (const size_t start = text.find_first_not_of(" \t"); start != std::string::npos)
      screen.Line("    " + text.substr(start), ink);
  }
}

void NodeInfo(Session& session, const Arguments& arguments) {
  const debug::Case subject = session.Look();
  Screen& screen = session.screen();
  const Json tensor =
      debug::DescribeTensor(subject, Must(session.Find(arguments.operands().front(), arguments)));
  screen.Line(Headline(tensor), InkOf(tensor) == Ink::kPlain ? Ink::kBold : InkOf(tensor));
  const auto field = [&](std::string_view label, const std::string& text) {
    if (!text.empty()) screen.Line(fmt::format("  {:<8}{}", label, text));
  };
  field("Step", fmt::format("{}, as #{}", tensor.at("step").dump(), tensor.at("id").dump()));
  field("Pass", tensor.at("pass") == "unknown" ? "" : TextOf(tensor.at("pass")));
  field("Device", TextOf(tensor.at("device")));
  if (tensor.at("occurrences") > 1)
    field("Ran", fmt::format("{} times in this step, and this is -n {}.", tensor.at("occurrences").dump(),
                             tensor.at("occurrence").dump()));
  if (const Json& source = tensor.at("source"); !source.is_null()) {
    field("Source", fmt::format("{}:{}", TextOf(source.at("file")), source.at("line").dump()));
    const std::string text = TextOf(source.at("text"));
    field("", text.substr(std::min(text.find_first_not_of(" \t"), text.size())));
  }
  field("Values", TextOf(tensor.at("no_value")));
  for (const auto& [key, noun] : {std::pair("inputs", "input"), std::pair("consumers", "consumer")}) {
    const Json& rows = tensor.at(key);
    screen.Line(CountOf(rows.size(), noun) + (rows.empty() ? "" : ":"), Ink::kBold);
    for (const Json& row : rows) screen.Line("  " + Headline(row), InkOf(row));
  }
  if (arguments.Has("-t")) ShowStack(screen, tensor.at("stack"));
}

// Each tensor is opened once, since a graph that shares them would make a tree of exponential size.
class Tree {
 public:
  Tree(Screen& screen, const debug::Case& subject, bool is_of_inputs, int64_t depth)
      : screen_(screen), subject_(subject), is_of_inputs_(is_of_inputs), depth_(depth) {}

  void Show(TensorId root) {
    const Json row = debug::DescribeRow(subject_, root);
    screen_.Line(Headline(row), InkOf(row) == Ink::kPlain ? Ink::kBold : InkOf(row));
    if (BranchesOf(root).empty())
      screen_.Line(is_of_inputs_ ? "It has no inputs." : "No recorded op of this step takes it.");
    ShowBranches(root, "", 1);
  }

 private:
  std::vector<OpInput> BranchesOf(TensorId tensor) const {
    if (is_of_inputs_) return subject_.dump.Inputs(tensor);
    std::vector<OpInput> branches;
    for (const TensorId consumer : debug::ConsumersOf(subject_.dump, tensor))
      branches.push_back({"", consumer});
    return branches;
  }

  void ShowBranches(TensorId tensor, const std::string& indent, int64_t level) {
    StopIfInterrupted();
    const std::vector<OpInput> branches = BranchesOf(tensor);
    for (const OpInput& branch : branches) {
      const bool is_last = &branch == &branches.back();
      const Json row = branch.tensor ? debug::DescribeRow(subject_, *branch.tensor)
                                     : Json{{"id", nullptr}, {"name", branch.name}};
      const bool has_more = depth_ > 1 && branch.tensor && !BranchesOf(*branch.tensor).empty();
      const bool is_repeat = has_more && opened_.contains(*branch.tensor);
      const bool opens = has_more && !is_repeat && level < depth_;
      const std::string_view mark = is_repeat ? "  (see above)" : "  ...";
      screen_.PaintedLine(screen_.Paint(indent + (is_last ? "└─ " : "├─ "), Ink::kFaint) +
                          screen_.Paint(Headline(row), InkOf(row)) +
                          (has_more && !opens ? screen_.Paint(mark, Ink::kFaint) : ""));
      if (!opens) continue;
      opened_.insert(*branch.tensor);
      ShowBranches(*branch.tensor, indent + (is_last ? "   " : "│  "), level + 1);
    }
  }

  Screen& screen_;
  debug::Case subject_;
  bool is_of_inputs_;
  int64_t depth_;
  std::set<TensorId> opened_;
};

void ListNeighbors(Session& session, const Arguments& arguments, bool is_of_inputs) {
  const int64_t depth =
      std::min(arguments.Integer("-d", 1, arguments.Has("-r") ? kUsualDepth : 1), kGreatestDepth);
  const debug::Case subject = session.Look();
  const TensorId root = Must(session.Find(arguments.operands().front(), arguments));
  Tree(session.screen(), subject, is_of_inputs, depth).Show(root);
}

}  // namespace

std::vector<Command> TensorCommands() {
  const Option occurrence = {"-n", "--number", "K", "Which run of a node in a loop, from 0"};
  const std::vector<Option> tree = {{"-r", "--recursive", "", "Follow them on"},
                                    {"-d", "--depth", "N", "How far (20 with -r)"},
                                    {"-t", "--op_type", "", "As in tfdbg. Op types are always shown"},
                                    occurrence};
  return {{{"why", "first-bad"},
           "[TENSOR]",
           "Go to the first bad op, or trace a tensor's Inf or NaN",
           FirstBad,
           0,
           1,
           Operand::kTensor},
          {{"lt", "list_tensors"},
           "",
           "List the step's tensors, in the order that they were made",
           ListTensors,
           0,
           0,
           Operand::kOther,
           {{"-f", "--tensor_filter", "FILTER", "Only those that pass has_inf_or_nan"},
            {"-fenn", "--filter_exclude_node_names", "REGEX", "Leave out these nodes"},
            {"-n", "--node_name_filter", "REGEX", "Only these nodes"},
            {"-t", "--op_type_filter", "REGEX", "Only these op types"},
            {"-s", "--sort_by", "KEY", "timestamp, dump_size, op_type or tensor_name"},
            {"-r", "--reverse", "", "In reverse"},
            {"-a", "--all", "", "More than 2,000, on a terminal"}}},
          {{"ni", "node_info"},
           "TENSOR",
           "Show its op, device, source line, inputs and consumers",
           NodeInfo,
           1,
           1,
           Operand::kTensor,
           {{"-t", "--traceback", "", "With the whole traceback"}, occurrence}},
          {{"li", "list_inputs"},
           "TENSOR",
           "List what it was made from",
           [](Session& session, const Arguments& arguments) { ListNeighbors(session, arguments, true); },
           1,
           1,
           Operand::kTensor,
           tree},
          {{"lo", "list_outputs"},
           "TENSOR",
           "List what was made from it",
           [](Session& session, const Arguments& arguments) { ListNeighbors(session, arguments, false); },
           1,
           1,
           Operand::kTensor,
           tree}};
}

}  // namespace tensorglass::cli::prompt
