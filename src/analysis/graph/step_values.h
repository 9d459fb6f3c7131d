#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "analysis/graph/matched_step.h"

namespace tensorglass {

// Which nodes' values a step could have without running them.
class StepValues {
 public:
  explicit StepValues(const MatchedStep& step);

  // The ops that ran and compute the same value as the node, from the same inputs, asking for the same place.
  std::span<const RuntimeOp* const> TwinsOf(NodeIndex node) const;

  // Whether the value may have been known before the step.
  bool IsConstant(NodeIndex node) const { return is_constant_[node]; }

 private:
  std::vector<uint64_t> numbers_;
  std::vector<bool> is_constant_;
  std::unordered_map<uint64_t, std::vector<const RuntimeOp*>> ops_by_number_;
};

}  // namespace tensorglass
