// Encodes ops as TensorFlow's GraphDef, and how they ran in one step as its RunMetadata.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/graph.h"

namespace tensorglass {

struct DescribedOp {
  struct Output {
    std::optional<std::vector<int64_t>> shape;  // An unknown size is -1.
    int32_t dtype = 0;                          // TensorFlow's number for it, or 0.
    int64_t bytes = 0;
  };
  struct Execution {
    std::string device;
    int64_t start_micros = 0;
    int64_t micros = 0;
    int64_t allocated_bytes = 0;
  };

  std::string name;
  std::string op;
  std::vector<std::string> inputs;  // "node", or "node:1" for another output than the first.
  std::vector<Output> outputs;
  std::vector<Attribute> attributes;
  std::vector<Execution> executions;  // None if it was fed, or did not run.
};

std::string EncodeGraphDef(std::span<const DescribedOp> ops);
std::string EncodeRunMetadata(std::span<const DescribedOp> ops);

}  // namespace tensorglass
