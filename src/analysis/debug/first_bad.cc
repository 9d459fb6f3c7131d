// Describes the root cause, for programs and for people.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/debug/report.h"
#include "analysis/debug/slices.h"
#include "base/text.h"
#include "formats/debug/health_json.h"

namespace tensorglass::debug {
namespace {

constexpr size_t kMostInputsShown = 8;

// What an input held at the place of an output's element, where the two line up.
Json InputAt(const Dump& dump, const OpInput& input, const DenseTensor& output, size_t position) {
  if (!input.tensor) return {};
  const Result<DenseTensor> values = dump.Value(*input.tensor);
  if (!values) return {};
  if (ElementCount(*values) == 1) return NumberToJson(ElementAt(*values, 0));
  return values->shape == output.shape ? NumberToJson(ElementAt(*values, position)) : Json();
}

Json DescribeFirstElement(const Case& subject, TensorId tensor) {
  const Result<DenseTensor> values = subject.dump.Value(tensor);
  if (!values) return {};
  // Where there is a NaN, an infinity beside it may well be a mask's.
  const Flaws flaws = subject.dump.index().tensors[tensor].flaws;
  const bool spares_negative = subject.verdict.allowance.negative_infinity;
  const auto is_sought = [&](double value) {
    if ((flaws & flaws::kNan) != 0) return std::isnan(value);
    return std::isinf(value) && (value > 0 || !spares_negative);
  };
  for (size_t position = 0, count = ElementCount(*values); position < count; ++position) {
    const double value = ElementAt(*values, position);
    if (!is_sought(value)) continue;
    Json inputs = Json::array();
    for (const OpInput& input : subject.dump.Inputs(tensor))
      inputs.push_back(inputs.size() < kMostInputsShown ? InputAt(subject.dump, input, *values, position)
                                                        : Json());
    return {{"index", IndexAt(values->shape, position)}, {"value", NumberToJson(value)}, {"inputs", inputs}};
  }
  return {};
}

std::string DescribePlace(const Json& tensor) {
  const Json& source = tensor["source"];
  if (source.is_null()) return {};
  return fmt::format("{}:{}", source["file"].get<std::string>(), source["line"].get<int64_t>());
}

// A mask comes before the real fault, so this names what allowing it would uncover.
std::string HintAtMask(const Case& subject) {
  Allowance lenient = subject.verdict.allowance;
  lenient.negative_infinity = true;
  const Result<Verdict> verdict = Judge(subject.dump, lenient);
  const std::string_view advice = "If this -Inf is meant, as in an attention mask, allow it";
  if (!verdict || verdict->origins.empty()) return fmt::format("{}. Nothing else is bad.", advice);
  const Json next = DescribeTensor({subject.dump, *verdict}, verdict->origins.front());
  const std::string place = DescribePlace(next);
  return fmt::format("{}. The first bad tensor is then {} ({}){}.", advice, next["name"].get<std::string>(),
                     next["op"].get<std::string>(), place.empty() ? "" : ", at " + place);
}

std::string Hint(const Case& subject, TensorId tensor, const Json& inputs) {
  const DumpIndex& index = subject.dump.index();
  if (index.tensors[tensor].flaws == flaws::kNegativeInfinity) return HintAtMask(subject);
  const Pass pass = index.ops[index.tensors[tensor].op].pass;
  if (pass == Pass::kInput)
    return "No op of this step made it: it was bad when the step began. Look at the data, or at the step "
           "before.";
  if (pass == Pass::kResult) return "The ops that made it were not recorded.";
  if (std::ranges::any_of(inputs, [](const Json& input) { return input["id"].is_null(); }))
    return "Not all of its inputs were recorded, so one of those may have been bad already.";
  return {};
}

std::string Show(const Json& number) {
  return number.is_string() ? number.get<std::string>() : fmt::format("{:.6g}", number.get<double>());
}

// "float32 [3]: 1 NaN, the rest from 0.2 to 1.7".
std::string Summarize(const Json& row) {
  if (row["id"].is_null()) return "not recorded";
  std::vector<std::string> kind;
  if (!row["dtype"].is_null()) kind.push_back(row["dtype"]);
  if (!row["shape"].is_null()) kind.push_back(fmt::format("{}", row["shape"].get<std::vector<int64_t>>()));

  const Json& health = row["health"];
  std::vector<std::string> state;
  const auto tell = [&](const char* key, const char* flaw, std::string_view word) {
    if (std::count(row["flaws"].begin(), row["flaws"].end(), flaw) == 0) return;
    const bool is_counted = health.contains(key) && !health[key].is_null();
    state.push_back(is_counted ? fmt::format("{} {}", health[key].get<uint64_t>(), word) : std::string(word));
  };
  tell("nan", "nan", "NaN");
  tell("negative_infinity", "-inf", "-Inf");
  tell("positive_infinity", "+inf", "+Inf");
  tell("", "unspecified", "Inf or NaN");
  if (!health["min"].is_null() && !health["max"].is_null()) {
    const std::string range = health["min"] == health["max"]
                                  ? Show(health["min"])
                                  : fmt::format("from {} to {}", Show(health["min"]), Show(health["max"]));
    state.push_back(state.empty() ? range : "the rest " + range);
  }
  if (state.empty()) state.emplace_back(row["is_measured"] ? "finite" : "not measured");
  return fmt::format("{}{}{}", fmt::join(kind, " "), kind.empty() ? "" : ": ", fmt::join(state, ", "));
}

std::string ExplainElement(const Json& bad) {
  const Json& element = bad["first_element"];
  std::vector<std::string> causes;
  for (size_t i = 0; i < element["inputs"].size(); ++i) {
    if (element["inputs"][i].is_null()) continue;
    causes.push_back(
        fmt::format("{} is {}", bad["inputs"][i]["name"].get<std::string>(), Show(element["inputs"][i])));
  }
  return fmt::format("{} is {}{}{}", element["index"].get<std::vector<int64_t>>(), Show(element["value"]),
                     causes.empty() ? "" : ", where ", fmt::join(causes, " and "));
}

}  // namespace

Json DescribeFirstBad(const Case& subject) {
  if (subject.verdict.origins.empty()) return {};
  const TensorId tensor = subject.verdict.origins.front();
  Json json = DescribeTensor(subject, tensor);
  json["first_element"] = DescribeFirstElement(subject, tensor);
  const std::string hint = Hint(subject, tensor, json["inputs"]);
  json["hint"] = hint.empty() ? Json() : Json(hint);
  return json;
}

std::string ExplainFirstBad(const Case& subject) {
  const Json bad = DescribeFirstBad(subject);
  if (bad.is_null()) return "No tensor has an Inf or NaN that is not allowed.";
  const auto text = [](const Json& json) { return json.get<std::string>(); };
  const bool has_pass = bad["pass"] == "forward" || bad["pass"] == "backward";
  std::vector<std::string> lines = {fmt::format(
      "First bad tensor: {} ({}), {}step {}", text(bad["name"]), text(bad["op"]),
      has_pass ? fmt::format("in the {} pass of ", text(bad["pass"])) : "at ", bad["step"].get<int64_t>())};
  const auto add = [&](std::string_view label, std::string_view content) {
    lines.push_back(fmt::format("  {:<9}{}", label, content));
  };
  add("Output", Summarize(bad));
  const Json& inputs = bad["inputs"];
  for (size_t i = 0; i < std::min(inputs.size(), kMostInputsShown); ++i)
    add("Input", fmt::format("{}  {}", text(inputs[i]["name"]), Summarize(inputs[i])));
  if (inputs.size() > kMostInputsShown) add("", fmt::format("and {} more", inputs.size() - kMostInputsShown));
  if (!bad["first_element"].is_null() && !bad["first_element"]["index"].empty())
    add("Element", ExplainElement(bad));
  if (const Json& source = bad["source"]; !source.is_null()) {
    const std::string function = text(source["function"]);
    add("Source", DescribePlace(bad) + (function.empty() ? "" : ", in " + function));
    const std::string code = source["text"].is_null() ? "" : text(source["text"]);
    if (const size_t start = code.find_first_not_of(" \t"); start != std::string::npos)
      add("", code.substr(start));
  }
  if (!bad["hint"].is_null()) lines.push_back(text(bad["hint"]));
  std::ranges::transform(lines, lines.begin(), EscapeForTerminal);
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace tensorglass::debug
