#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace tensorglass {

// A start and an end, neither of them negative.
using Interval = std::pair<int64_t, int64_t>;

inline int64_t LengthOfUnion(std::vector<Interval> intervals) {
  std::ranges::sort(intervals);
  int64_t length = 0;
  int64_t covered_until = 0;
  for (const auto& [start, end] : intervals) {
    length += std::max<int64_t>(0, end - std::max(start, covered_until));
    covered_until = std::max(covered_until, end);
  }
  return length;
}

}  // namespace tensorglass
