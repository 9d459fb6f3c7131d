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

struct CodePlace {
  int line = 0;
  const char* function = "";
};

// An op's name, and where that is written. Unlike std::source_location, it brings no path of the build
// machine into the program.
struct Call {
  // NOLINTNEXTLINE(google-explicit-constructor): the conversion is what finds the caller.
  Call(const char* op_name, int line = __builtin_LINE(), const char* function = __builtin_FUNCTION())
      : name(op_name), place{line, function} {}
  Call(std::string_view op_name, CodePlace op_place) : name(op_name), place(op_place) {}

  std::string_view name;
  CodePlace place;
};

// Runs a step's ops, and if it is recording, notes how they are wired, and what each gave and cost.
class Tape {
 public:
  using Inputs = std::initializer_list<std::string_view>;

  struct Outcome {
    Matrix value;
    CodePlace place;
  };

  explicit Tape(bool is_recording) : is_recording_(is_recording) {}

  Tensor Feed(const Call& call, Matrix value);
  const Tensor& Read(const Tensor& variable, int line = __builtin_LINE(),
                     const char* function = __builtin_FUNCTION());
  const Tensor& Read(Tensor&&, int = 0, const char* = nullptr) = delete;

  template <class Compute>
  Tensor Run(const Call& call, std::string_view op, Inputs inputs, const Compute& compute) {
    const Clock::time_point start = Clock::now();
    Tensor result{compute(), call.name};
    if (is_recording_) Record(call, result, op, inputs, start, result.values.size() * sizeof(float));
    return result;
  }

  // For an op that allocates nothing: it changes a variable.
  template <class Change>
  void RunInPlace(const Call& call, std::string_view op, Inputs inputs, const Matrix& variable,
                  const Change& change) {
    const Clock::time_point start = Clock::now();
    change();
    if (is_recording_) Record(call, variable, op, inputs, start, 0);
  }

  const std::vector<DescribedOp>& ops() const { return ops_; }
  const std::vector<Outcome>& outcomes() const { return outcomes_; }  // For each op.

 private:
  using Clock = std::chrono::system_clock;

  void Record(const Call& call, const Matrix& output, std::string_view op, Inputs inputs,
              Clock::time_point start, size_t allocated_bytes);

  bool is_recording_;
  std::vector<DescribedOp> ops_;
  std::vector<Outcome> outcomes_;
};

}  // namespace tensorglass::demo
