#include "live/condition.h"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "base/pattern.h"
#include "live/json.h"

namespace tensorglass::live {
namespace {

// The trainer's state repeats every breakpoint, and must stay small.
constexpr size_t kLongestName = 256;
// Viewers send back what a worker's status lists, which says whose each is.
constexpr std::array<std::string_view, 6> kKeys = {"test", "name", "above", "below", "among", "viewer"};

}  // namespace

Result<void> CheckCondition(const Condition& condition) {
  using enum Condition::Test;
  const std::string_view test = Condition::kTestNames[static_cast<size_t>(condition.test)];
  const bool has_bound = condition.above || condition.below;
  if (condition.test == kNonFinite && has_bound) return Failure("The test non_finite takes no bound.");
  if (condition.test != kNonFinite && !has_bound)
    return Failure(fmt::format("The test {} needs a bound: give `above`, `below` or both.", test));
  if (!std::isfinite(condition.above.value_or(0)) || !std::isfinite(condition.below.value_or(0)))
    return Failure("A bound is a finite number.");
  if (condition.above && condition.below && *condition.above < *condition.below) {
    return Failure(fmt::format("Every number is above {} or below {}. Swap the bounds.", *condition.above,
                               *condition.below));
  }
  if (condition.test == kScalar && condition.is_among_ops)
    return Failure("The test scalar looks at logged scalars, and not at ops. Leave `among` out.");
  if (condition.name.size() > kLongestName)
    return Failure(fmt::format("`name` is at most {} bytes long.", kLongestName));
  if (const Result<Pattern> pattern = Pattern::Compile(condition.name); !pattern)
    return Failure(pattern.error());
  return {};
}

Result<Condition> ParseCondition(const Json& object) {
  if (!object.is_object())
    return Failure(R"(A condition is an object, such as {"test": "max", "name": "logits", "above": 100}.)");
  for (const auto& entry : object.items()) {
    if (std::ranges::count(kKeys, entry.key()) == 0) {
      return Failure(fmt::format(
          "A condition has no key `{}`. Its keys are test, name, above, below and among.", entry.key()));
    }
  }
  const auto field = [&](const char* key) { return object.value(key, Json()); };
  const Json test = field("test");
  const std::optional<Condition::Test> found =
      FindNamed<Condition::Test>(Condition::kTestNames, test.is_string() ? test.get<std::string>() : "");
  if (!found) return Failure(fmt::format("`test` is one of {}.", fmt::join(Condition::kTestNames, ", ")));

  Condition condition{.test = *found};
  if (const Json name = field("name"); !name.is_null()) {
    if (!name.is_string()) return Failure("`name` is a regular expression, as text.");
    condition.name = name.get<std::string>();
  }
  for (const auto& [key, bound] :
       {std::pair("above", &condition.above), std::pair("below", &condition.below)}) {
    if (field(key).is_null()) continue;
    if (!field(key).is_number()) return Failure(fmt::format("`{}` is a finite number.", key));
    *bound = field(key).get<double>();
  }
  const Json among = field("among");
  if (!among.is_null() && among != "results" && among != "ops") return Failure("`among` is results or ops.");
  condition.is_among_ops = among == "ops";
  return CheckCondition(condition).map([&] { return condition; });
}

Result<std::vector<Condition>> ParseConditions(const Json& list) {
  if (!list.is_array() || list.size() > kMostBreakpoints)
    return Failure(fmt::format("`breakpoints` is a list of at most {} conditions.", kMostBreakpoints));
  std::vector<Condition> conditions;
  for (const Json& object : list) {
    Result<Condition> condition = ParseCondition(object);
    if (!condition) return Failure(condition.error());
    conditions.push_back(std::move(*condition));
  }
  return conditions;
}

Json DescribeCondition(const Condition& condition) {
  Json object = {{"test", Condition::kTestNames[static_cast<size_t>(condition.test)]},
                 {"name", condition.name},
                 {"among", condition.is_among_ops ? "ops" : "results"}};
  if (condition.above) object["above"] = *condition.above;
  if (condition.below) object["below"] = *condition.below;
  return object;
}

}  // namespace tensorglass::live
