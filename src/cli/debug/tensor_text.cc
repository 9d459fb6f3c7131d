#include "cli/debug/tensor_text.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"

namespace tensorglass::cli::prompt {

const std::string& NodeOf(const DumpIndex& index, TensorId tensor) {
  return index.ops[index.tensors[tensor].op].name;
}

std::string NameOf(const DumpIndex& index, TensorId tensor) {
  return fmt::format("{}:{}", NodeOf(index, tensor), index.tensors[tensor].slot);
}

TensorFilter::TensorFilter(const Arguments& arguments, bool has_name_and_type)
    : only_bad_(arguments.Has("-f")) {
  if (only_bad_ && arguments.Text("-f") != kBadFilter) {
    throw CommandError(
        fmt::format("There is no filter \"{}\". The only one is {}.", arguments.Text("-f"), kBadFilter));
  }
  if (arguments.Has("-fenn")) excluded_ = arguments.Regex("-fenn");
  if (has_name_and_type) {
    name_ = arguments.Regex("-n");
    type_ = arguments.Regex("-t");
  }
}

std::vector<TensorId> TensorFilter::Apply(const debug::Case& subject, size_t step) const {
  const DumpIndex& index = subject.dump.index();
  std::vector<TensorId> matches;
  for (TensorId id = index.steps[step].begin; id < index.steps[step].end; ++id) {
    const DumpedOp& op = index.ops[index.tensors[id].op];
    if ((only_bad_ && !subject.verdict.IsAtFault(id)) || (excluded_ && excluded_->Matches(op.name))) continue;
    if (type_.Matches(op.type) && (name_.Matches(op.name) || name_.Matches(NameOf(index, id))))
      matches.push_back(id);
  }
  return matches;
}

std::string ShortPath(const std::string& file) {
  constexpr std::string_view kPackages = "-packages/";
  const size_t at = file.rfind(kPackages);
  return at == std::string::npos ? file : file.substr(at + kPackages.size());
}

std::string TextOf(const Json& text) { return text.is_string() ? text.get<std::string>() : ""; }

std::string FigureText(const Json& number) {
  if (number.is_number_float()) return fmt::format("{:.5g}", number.get<double>());
  return number.is_number() ? number.dump() : TextOf(number);
}

std::string ShapeText(const Json& shape) {
  if (!shape.is_array()) return "";
  std::vector<std::string> sizes;
  for (const Json& size : shape) sizes.push_back(size.is_number() && size >= 0 ? size.dump() : "?");
  return fmt::format("[{}]", fmt::join(sizes, ", "));
}

std::string HealthText(const Json& row) {
  constexpr std::array<std::array<const char*, 3>, 4> kKinds = {{{"nan", "nan", "NaN"},
                                                                 {"-inf", "negative_infinity", "-Inf"},
                                                                 {"+inf", "positive_infinity", "+Inf"},
                                                                 {"unspecified", "", "Inf or NaN"}}};
  if (row.at("is_measured") == false) return "not measured";
  const Json& flaws = row.at("flaws");
  const Json& health = row.at("health");
  std::vector<std::string> parts;
  for (const auto& [flaw, key, label] : kKinds) {
    if (std::find(flaws.begin(), flaws.end(), flaw) == flaws.end()) continue;
    const std::string count = health.contains(key) ? FigureText(health.at(key)) : "";
    parts.push_back(count.empty() ? label : count + " " + label);
  }
  if (parts.empty()) return "finite";
  const bool is_notable = row.at("blame") == "origin" || row.at("blame") == "allowed";
  return fmt::format("{}{}", fmt::join(parts, ", "), is_notable ? " (" + TextOf(row.at("blame")) + ")" : "");
}

std::string Headline(const Json& row) {
  if (row.at("id").is_null()) return TextOf(row.at("name")) + "  not recorded";
  std::vector<std::string> parts = {TextOf(row.at("name")), TextOf(row.at("op")), TextOf(row.at("dtype")),
                                    ShapeText(row.at("shape")), HealthText(row)};
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, "  "));
}

Ink InkOf(const Json& row) {
  const std::string blame = row.value("blame", "");
  if (blame == "origin") return Ink::kRed;
  return blame == "inherited" ? Ink::kYellow : Ink::kPlain;
}

void ShowTable(Screen& screen, const TextTable& table, std::span<const Ink> inks) {
  const std::string text = table.ToString();
  std::string_view rest = text;
  if (!rest.empty()) screen.Line(TakeUntil(rest, '\n'), Ink::kFaint);
  for (const Ink ink : inks) screen.Line(TakeUntil(rest, '\n'), ink);
}

void ShowRows(Screen& screen, const std::vector<Json>& rows) {
  const auto device_differs = [&](const Json& row) { return row.at("device") != rows.front().at("device"); };
  const bool has_devices = std::ranges::any_of(rows, device_differs);
  TextTable table({{"Id", true},
                   {"Tensor"},
                   {"Op"},
                   {"Pass"},
                   {"Type"},
                   {"Shape"},
                   {"Health"},
                   {"Min", true},
                   {"Max", true},
                   {"Device"}});
  std::vector<Ink> inks;
  for (const Json& row : rows) {
    const Json& health = row.at("health");
    table.AddRow({"#" + row.at("id").dump(), TextOf(row.at("name")), TextOf(row.at("op")),
                  row.at("pass") == "unknown" ? "" : TextOf(row.at("pass")), TextOf(row.at("dtype")),
                  ShapeText(row.at("shape")), HealthText(row), FigureText(health.at("min")),
                  FigureText(health.at("max")), has_devices ? TextOf(row.at("device")) : ""});
    inks.push_back(InkOf(row));
  }
  ShowTable(screen, table, inks);
  if (!rows.empty() && !has_devices && !TextOf(rows.front().at("device")).empty())
    screen.Line(fmt::format("Device: {}", TextOf(rows.front().at("device"))), Ink::kFaint);
}

void ShowStep(Screen& screen, const debug::Case& subject, size_t step) {
  const DumpedStep& shown = subject.dump.index().steps[step];
  size_t bad = 0;
  for (TensorId id = shown.begin; id < shown.end; ++id) bad += subject.verdict.IsAtFault(id) ? 1 : 0;
  screen.Line(fmt::format(
      "Step {}{}: {}{}.", shown.number, shown.label.empty() ? "" : fmt::format(" ({:.60})", shown.label),
      CountOf(shown.end - shown.begin, "tensor"), bad == 0 ? "" : fmt::format(", {} with Inf or NaN", bad)));
}

}  // namespace tensorglass::cli::prompt
