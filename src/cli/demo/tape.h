#pragma once

#include <chrono>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "cli/demo/matrix.h"
#include "formats/graph_encoder.h"

namespace tensorglass::demo {

// A matrix, and the node that made it.
struct Tensor : Matrix {
  std::string_view node;
};

// Runs a step's ops, and if it is recording, notes how they are wired and what each cost.
class Tape {
 public:
  using Inputs = std::initializer_list<std::string_view>;

  explicit Tape(bool is_recording) : is_recording_(is_recording) {}

  Tensor Feed(std::string_view name, Matrix value);

  template <class Compute>
  Tensor Run(std::string_view name, std::string_view op, Inputs inputs, const Compute& compute) {
    const Clock::time_point start = Clock::now();
    Tensor result{compute(), name};
    if (is_recording_) Record(name, result, op, inputs, start, result.values.size() * sizeof(float));
    return result;
  }

  // For an op that allocates nothing: it gives a variable, or changes one.
  template <class Change>
  void RunInPlace(std::string_view name, std::string_view op, Inputs inputs, const Matrix& variable,
                  const Change& change) {
    const Clock::time_point start = Clock::now();
    change();
    if (is_recording_) Record(name, variable, op, inputs, start, 0);
  }

  const std::vector<DescribedOp>& ops() const { return ops_; }

 private:
  using Clock = std::chrono::system_clock;

  void Record(std::string_view name, const Matrix& output, std::string_view op, Inputs inputs,
              Clock::time_point start, size_t allocated_bytes);

  bool is_recording_;
  std::vector<DescribedOp> ops_;
};

}  // namespace tensorglass::demo
