// What makes a training break. It is data, never code, since it crosses the channel.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "base/result.h"

namespace tensorglass::live {

inline constexpr size_t kMostBreakpoints = 32;

struct Condition {
  enum class Test { kNonFinite, kMin, kMax, kMean, kStd, kNorm, kScalar };
  static constexpr std::array<std::string_view, 7> kTestNames = {"non_finite", "min",  "max",   "mean",
                                                                 "std",        "norm", "scalar"};

  Test test = Test::kNonFinite;
  std::string name;  // A pattern.
  std::optional<double> above;
  std::optional<double> below;
  bool is_among_ops = false;  // Looks at every op's output too, and not only at the step's results.

  bool operator==(const Condition&) const = default;
};

// A failure is a sentence that says what is wrong and what would be right.
Result<void> CheckCondition(const Condition& condition);
Result<Condition> ParseCondition(const nlohmann::json& object);
Result<std::vector<Condition>> ParseConditions(const nlohmann::json& list);

nlohmann::json DescribeCondition(const Condition& condition);

}  // namespace tensorglass::live
