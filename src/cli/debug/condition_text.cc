#include "cli/debug/condition_text.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/debug/tensor_text.h"

namespace tensorglass::cli::prompt {
namespace {

using live::Condition;

Condition::Test TestNamed(std::string_view name) {
  if (name == "nan" || name == kBadFilter) return Condition::Test::kNonFinite;
  const auto* found = std::ranges::find(Condition::kTestNames, name);
  if (found == Condition::kTestNames.end())
    throw CommandError(
        fmt::format("There is no test \"{}\". Use nan, min, max, mean, std, norm or scalar.", name));
  return static_cast<Condition::Test>(found - Condition::kTestNames.begin());
}

}  // namespace

Condition ReadCondition(const std::vector<std::string>& words) {
  Condition condition{.test = TestNamed(words.front())};
  for (size_t at = 1; at < words.size(); ++at) {
    const std::string& word = words[at];
    const bool is_above = word == "above" || word == ">";
    if (!is_above && word != "below" && word != "<") {
      if (at > 1)
        throw CommandError(fmt::format("Expected above or below, not \"{}\". See `help break`.", word));
      condition.name = word;
      continue;
    }
    const std::optional<double> bound = ++at < words.size() ? ParseNumber<double>(words[at]) : std::nullopt;
    if (!bound) throw CommandError(fmt::format("\"{}\" needs a number after it.", word));
    (is_above ? condition.above : condition.below) = bound;
  }
  return condition;
}

std::string Spell(const Condition& condition) {
  const bool is_nan = condition.test == Condition::Test::kNonFinite;
  std::string text(is_nan ? "nan" : Condition::kTestNames[static_cast<size_t>(condition.test)]);
  if (!condition.name.empty()) text += " " + condition.name;
  if (condition.above) text += fmt::format(" above {}", *condition.above);
  if (condition.below) text += fmt::format(" below {}", *condition.below);
  return condition.is_among_ops ? text + " --ops" : text;
}

}  // namespace tensorglass::cli::prompt
