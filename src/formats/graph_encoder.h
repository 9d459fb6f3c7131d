// Encodes a step that ran on the CPU, op by op, as TensorFlow's GraphDef and RunMetadata.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tensorglass {

// It has one output, of float32.
struct ExecutedOp {
  std::string name;
  std::string op;
  std::vector<std::string> inputs;
  std::vector<int64_t> shape;
  bool is_fed = false;  // Then it has no statistics.
  int64_t start_micros = 0;
  int64_t micros = 0;
  int64_t allocated_bytes = 0;
};

std::string EncodeGraphDef(std::span<const ExecutedOp> ops);
std::string EncodeRunMetadata(std::span<const ExecutedOp> ops);

}  // namespace tensorglass
