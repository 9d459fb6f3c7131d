#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "analysis/graph/matched_step.h"

namespace tensorglass {

// From the most that can be said of a node to the least. The numbers are those of the page's routes.
enum class Status : uint8_t { kRan, kOptimized, kUnrecorded, kNotRun };
inline constexpr std::array<std::string_view, 4> kStatusNames = {"ran", "optimized", "unrecorded", "not_run"};

enum class Rewrite : uint8_t { kNone, kFused, kMerged, kFolded, kFed, kInlined, kRemoved };
inline constexpr std::array<std::string_view, 7> kRewriteNames = {"",    "fused",   "merged", "folded",
                                                                  "fed", "inlined", "removed"};

// What became of a node in one step.
struct Outcome {
  Status status = Status::kNotRun;
  Rewrite rewrite = Rewrite::kNone;
  const RuntimeOp* done_by = nullptr;
  bool shares_device = false;  // The rewrite is one that is made only within a device.
};

// One for each node. They point into `step`.
std::vector<Outcome> FindOutcomes(const MatchedStep& step);

}  // namespace tensorglass
