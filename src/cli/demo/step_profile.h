// Writes down what one worker did in its steps, in the format of PyTorch's profiler.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/demo/tape.h"

namespace tensorglass::demo {

// Unix microseconds, as a tape's.
int64_t NowMicros();

// As the hooks name what they record.
std::string ProfileFileName(size_t rank, int64_t first_step, std::string_view recording);

class StepProfile {
 public:
  void AddRange(std::string_view name, int64_t start_micros, int64_t end_micros);
  // The ops, within a range for each top scope. Their outputs are alive until `freed_micros`.
  void AddOps(const Tape& tape, int64_t freed_micros);

  std::string Encode(size_t rank, size_t world_size) const;

 private:
  void AddMemoryChange(int64_t micros, size_t address, int64_t bytes);

  std::vector<std::string> events_;
  int64_t bytes_in_use_ = 0;
};

}  // namespace tensorglass::demo
