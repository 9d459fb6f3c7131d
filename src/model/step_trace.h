#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/graph.h"

namespace tensorglass {

struct OpOutput {
  int slot;
  std::string shape;
  int64_t bytes;
};

// One execution of one op. An op in a loop has many.
struct OpRecord {
  std::string name;
  std::string op;  // Empty if the trace does not tell.
  std::optional<std::vector<NodeInput>> inputs;
  std::vector<OpOutput> outputs;
  int64_t start_micros = 0;
  int64_t micros = 0;
  int64_t bytes = 0;  // Allocated.
};

struct DeviceRecords {
  std::string device;
  std::vector<OpRecord> ops;      // As the executor saw them. On a GPU, that is the time to launch.
  std::vector<OpRecord> kernels;  // On the accelerator itself, each once, named after their ops.
};

// A tensor that went from one process to another.
struct TransferRecord {
  std::string producer;
  std::string from;
  std::string to;
  std::optional<int64_t> bytes;
  int64_t micros = 0;
};

// What the runtime recorded about one step.
struct StepTrace {
  std::vector<DeviceRecords> devices;  // Real devices only.
  std::vector<TransferRecord> transfers;
  std::vector<Node> partition_nodes;  // The graph that really ran, if it was asked for.
};

}  // namespace tensorglass
