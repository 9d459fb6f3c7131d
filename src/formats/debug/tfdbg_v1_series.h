// Turns the files of one output of one node into its executions.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/debug/tfdbg_v1_file.h"

namespace tensorglass::tfdbg::v1 {

struct Execution {
  uint64_t time = 0;
  Flaws flaws = flaws::kNotMeasured;
  std::vector<Watch> watches;  // At least one, in the order of DebugOp.
};

struct UnreadFile {
  std::string path;
  std::string cause;  // A clause.
};

struct Series {
  std::vector<Execution> executions;  // By time. A node in a loop has several.
  std::vector<UnreadFile> unread;
};

// `files` are by debug op, and then by time. It reads no more of them than it takes to tell the flaws.
Series ReadSeries(const std::string& folder, std::span<const TensorFile> files);

}  // namespace tensorglass::tfdbg::v1
