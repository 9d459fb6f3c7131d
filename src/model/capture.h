// One step of a training, as a hook recorded it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/dump.h"

namespace tensorglass {

struct CapturedTensor {
  Flaws flaws = flaws::kNotMeasured;
  TensorFacts facts;
  int64_t type = 0;        // Of `bytes`, as TensorFlow numbers them. Zero if there is no value.
  std::string_view bytes;  // As many as the shape says.
};

// One execution. Tensors are numbered through the outputs of all, in order.
struct CapturedOp {
  DumpedOp op;
  std::vector<OpInput> inputs;  // The name counts only where there is no tensor.
  std::vector<StackFrame> stack;
  std::vector<CapturedTensor> outputs;
};

struct StepCapture {
  int64_t step = 0;
  std::string label;  // "train" or "eval".
  double wall_time = 0;
  std::string mode;
  std::string framework;
  std::string reason;
  Allowance allowance;
  std::vector<std::string> notes;
  std::vector<CapturedOp> ops;
  std::map<std::string, std::string> sources;  // The text of the files that the stacks name.
};

}  // namespace tensorglass
