#include "cli/demo/breakpoints.h"

#include <cmath>

#include <fmt/format.h>

#include "base/pattern.h"

namespace tensorglass::demo {
namespace {

using Test = live::Condition::Test;

struct Figure {
  std::string subject;
  double value = 0;
};

Figure FigureOf(Test test, const std::string& name, const TensorHealth& health) {
  const double mean = health.mean.value_or(0);
  const double deviation = health.deviation.value_or(0);
  switch (test) {
    case Test::kMin:
      return {"The minimum of " + name, health.min.value_or(0)};
    case Test::kMax:
      return {"The maximum of " + name, health.max.value_or(0)};
    case Test::kMean:
      return {"The mean of " + name, mean};
    case Test::kStd:
      return {"The standard deviation of " + name, deviation};
    case Test::kNorm:
      return {"The norm of " + name,
              std::sqrt(static_cast<double>(health.count.value_or(0))) * std::hypot(mean, deviation)};
    case Test::kScalar:
    case Test::kNonFinite:
      break;
  }
  return {name, mean};
}

std::optional<std::string> Judge(const live::Condition& condition, const CapturedOp& captured) {
  const CapturedTensor& output = captured.outputs.front();
  if (IsBad(output.flaws)) return fmt::format("{} has Inf or NaN.", captured.op.name);
  if (condition.test == Test::kNonFinite) return std::nullopt;
  const auto [subject, value] = FigureOf(condition.test, captured.op.name, output.facts.health);
  if (condition.above && value > *condition.above)
    return fmt::format("{} is {:.6g}, above {:.6g}.", subject, value, *condition.above);
  if (condition.below && value < *condition.below)
    return fmt::format("{} is {:.6g}, below {:.6g}.", subject, value, *condition.below);
  return std::nullopt;
}

bool Concerns(const live::Condition& condition, const CapturedOp& captured) {
  const bool is_result = captured.op.pass == Pass::kResult;
  if (condition.test == Test::kScalar) return is_result && captured.outputs.front().facts.health.count == 1;
  return is_result || condition.is_among_ops;
}

}  // namespace

std::optional<std::string> WhyItHolds(const live::Condition& condition, const StepCapture& step) {
  const Result<Pattern> name = Pattern::Compile(condition.name);
  if (!name) return std::nullopt;
  for (const CapturedOp& captured : step.ops) {
    if (!Concerns(condition, captured) || !name->Matches(captured.op.name)) continue;
    if (std::optional<std::string> reason = Judge(condition, captured)) return reason;
  }
  return std::nullopt;
}

}  // namespace tensorglass::demo
