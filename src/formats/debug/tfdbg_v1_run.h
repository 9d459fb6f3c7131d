// Reads one run folder of a tfdbg v1 dump.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "formats/debug/tfdbg_links.h"
#include "formats/debug/tfdbg_v1_series.h"

namespace tensorglass::tfdbg::v1 {

// Its ops and tensors count from 0.
struct DumpedRun {
  std::string folder;
  std::vector<DumpedOp> ops;
  std::vector<DumpedTensor> tensors;
  std::vector<std::vector<Watch>> watches;  // For each tensor.
  InputLinks links;
  std::vector<DumpedStep> steps;  // Several only where a session was given one folder for all its calls.
  std::array<bool, kDebugOpNames.size()> has_debug_op{};
  bool lacks_graph = false;

  std::vector<UnreadFile> damaged;  // Less those that may be half-written.
  std::vector<Finding> findings;

  // While these are as they were, so is the run. That holds only if none had changed just before.
  std::vector<SeenPath> seen;
  bool is_settled = false;

  bool IsCurrent() const;
};

DumpedRun ReadRun(const std::string& folder, ThreadPool& pool);

}  // namespace tensorglass::tfdbg::v1
