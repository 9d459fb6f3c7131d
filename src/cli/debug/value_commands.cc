// pt.
#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

#include "analysis/debug/slices.h"
#include "cli/debug/command_table.h"
#include "cli/debug/tensor_text.h"
#include "cli/debug/value_text.h"
#include "cli/users_file.h"

namespace tensorglass::cli::prompt {
namespace {

constexpr size_t kHeatMapRows = 20;

// A name may itself end in brackets, so it is first tried whole.
std::pair<TensorId, std::string> FindSlice(Session& session, const Arguments& arguments) {
  const std::string& text = arguments.operands().front();
  if (arguments.operands().size() > 1)
    return {Must(session.Find(text, arguments)), arguments.operands().back()};
  const size_t bracket = text.rfind('[');
  if (bracket == std::string::npos || session.Find(text, arguments))
    return {Must(session.Find(text, arguments)), ""};
  if (!text.ends_with(']'))
    throw CommandError(fmt::format("The slice {} lacks its closing bracket.", text.substr(bracket)));
  return {Must(session.Find(text.substr(0, bracket), arguments)), text.substr(bracket)};
}

void PrintTensor(Session& session, const Arguments& arguments) {
  Screen& screen = session.screen();
  const debug::Case subject = session.Look();
  const auto [id, slice] = FindSlice(session, arguments);
  const Json row = debug::DescribeTensor(subject, id);
  const auto show_headline = [&] {
    screen.Line(Headline(row), InkOf(row) == Ink::kPlain ? Ink::kBold : InkOf(row));
  };
  const bool is_drawn = arguments.Has("-H") || arguments.Has("-m");
  if (row.at("has_value") == false && row.at("is_held") == false) {
    show_headline();
    ShowFigures(screen, row.at("health"));
    if (arguments.Has("-s") && slice.empty() && !is_drawn && !arguments.Has("-w")) return;
    throw CommandError(
        fmt::format("{} has no values here. {}", TextOf(row.at("name")), TextOf(row.at("no_value"))));
  }
  // This may replace the dump, and so `subject` ends here.
  const DenseTensor part = Must(debug::Slice(session.ValueOf(id), slice));
  if (arguments.Has("-w")) {
    std::string path = arguments.Text("-w");
    if (const char* home = std::getenv("HOME"); home != nullptr && path.starts_with("~/"))
      path.replace(0, 1, home);
    if (!path.ends_with(".npy")) path += ".npy";
    Must(SaveUsersFile(path, debug::EncodeNpy(debug::ToNumpyType(part))));
    screen.Line(fmt::format("Saved {}{} to {}", TextOf(row.at("name")), slice, path));
    return;
  }

  show_headline();
  if (row.at("occurrences") > 1 && !arguments.Has("-n"))
    screen.Line(fmt::format("It ran {} times in this step, and this is -n {}.", row.at("occurrences").dump(),
                            row.at("occurrence").dump()),
                Ink::kFaint);
  const Json values =
      Must(debug::DescribeValues(part, "", kHeatMapRows, (std::max<size_t>(screen.width(), 20) - 8) / 2));
  if (!slice.empty()) screen.Line(fmt::format("{} has shape {}", slice, ShapeText(values.at("shape"))));
  if (arguments.Has("-s")) ShowFigures(screen, values.at("health"));
  if (arguments.Has("-H")) ShowHistogram(screen, values.at("histogram"));
  if (arguments.Has("-m")) ShowHeatMap(screen, values);
  if (!is_drawn || arguments.Has("-a")) ShowArray(screen, part, arguments.Has("-a"));
  if (const Json& first = values.at("first_bad"); first.is_array() && !first.empty())
    screen.Line(fmt::format("The first Inf or NaN is at {}.", ShapeText(first)));
}

}  // namespace

std::vector<Command> ValueCommands() {
  return {{{"pt", "print_tensor"},
           "TENSOR[SLICE]",
           "Print, draw or save its values",
           PrintTensor,
           1,
           2,
           Operand::kTensor,
           {{"-n", "--number", "K", "Which run of a node in a loop, from 0"},
            {"-a", "--all", "", "Every value, however many"},
            {"-s", "--numeric_summary", "", "With counts and statistics"},
            {"-H", "--histogram", "", "As a histogram"},
            {"-m", "--heat_map", "", "As a heat map"},
            {"-w", "--write_path", "FILE", "Save as .npy instead"}},
           "  A tensor is node, node:slot, or #id as `lt` gives it. Slices are NumPy's:\n"
           "    pt dense/kernel:0[1:3, ::2]"}};
}

}  // namespace tensorglass::cli::prompt
