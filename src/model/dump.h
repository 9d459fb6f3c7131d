// A record of the tensors that a program computed, the same whichever debugger wrote it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/finding.h"
#include "base/result.h"
#include "model/health.h"
#include "model/summaries.h"

namespace tensorglass {

// A tensor's position in its dump's order of execution.
using TensorId = uint32_t;

// kInput is what a step is given: data, weights and constants. kResult is what it hands back, such as its
// loss and gradients, where the ops that made that are not known.
enum class Pass : uint8_t { kUnknown, kInput, kForward, kBackward, kUpdate, kResult };
inline constexpr std::array<std::string_view, 6> kPassNames = {"unknown",  "input",  "forward",
                                                               "backward", "update", "result"};

enum class DumpKind { kCapture, kTfdbgV1, kTfdbgV2 };
inline constexpr std::array<std::string_view, 3> kDumpKindNames = {"capture", "tfdbg-v1", "tfdbg-v2"};

// An op may run many times, in one step or in several.
struct DumpedOp {
  std::string name;  // With slashes between its scopes.
  std::string type;
  std::string device;  // Empty if it is not known.
  Pass pass = Pass::kUnknown;
};

// One output of one execution. The outputs of an execution need not be adjacent.
struct DumpedTensor {
  uint32_t op = 0;
  uint16_t slot = 0;
  Flaws flaws = flaws::kNotMeasured;
};

struct DumpedStep {
  int64_t number = 0;  // A capture's is its training's step. Other dumps count theirs from 0.
  std::string label;   // What ran, such as a function's name or a session's fetches. May be empty.
  double wall_time = 0;
  TensorId begin = 0;
  TensorId end = 0;
};

struct TensorFacts {
  std::optional<std::vector<int64_t>> shape;  // A size that is not known is -1.
  std::string dtype;                          // For people to read. Empty if it is not known.
  TensorHealth health;
  std::string no_value;  // A sentence on why its values are not there, and how to get them. Else empty.
  bool is_held = false;  // They are not there, but the trainer had them when it wrote this.
};

struct OpInput {
  std::string name;                // "node:slot".
  std::optional<TensorId> tensor;  // What this execution took, if that was recorded. It comes earlier.
};

struct StackFrame {
  std::string file;
  int64_t line = 0;  // From 1.
  std::string function;

  bool operator==(const StackFrame&) const = default;
};

// Which bad values are meant.
struct Allowance {
  std::string ops;  // A pattern for the names or types of the ops that make them. Empty for none.
  bool negative_infinity = false;

  bool operator==(const Allowance&) const = default;
};

// All names are valid UTF-8. Steps are in order, and cover the tensors without gaps.
struct DumpIndex {
  DumpKind kind = DumpKind::kCapture;
  std::string mode;                // How much was recorded, such as "FULL_HEALTH" or "op by op".
  std::string framework;           // With its version. May be empty.
  std::string reason;              // A sentence on why a capture was taken.
  Allowance allowance;             // That the trainer was given.
  std::vector<std::string> notes;  // Sentences on what it lacks by design.
  std::vector<Finding> findings;   // What is damaged or missing.
  std::vector<DumpedOp> ops;
  std::vector<DumpedTensor> tensors;
  std::vector<DumpedStep> steps;
};

// Immutable and thread-safe. The index is in memory; the rest may be read from its files when it is asked
// for. An id must be below the number of tensors. A failure is a sentence or two, with the cause and the fix.
class Dump {
 public:
  virtual ~Dump() = default;

  virtual const DumpIndex& index() const = 0;

  virtual Result<TensorFacts> Facts(TensorId tensor) const = 0;
  // Of a real number type; complex numbers come as their magnitudes.
  virtual Result<DenseTensor> Value(TensorId tensor) const = 0;

  // The data inputs of the execution that made it, in the op's order. It touches no file, so it may be asked
  // of every tensor in turn.
  virtual std::vector<OpInput> Inputs(TensorId tensor) const = 0;
  // Replaces `ids` with the recorded ones among them. A dump of millions should spare making their names.
  virtual void FindInputIds(TensorId tensor, std::vector<TensorId>& ids) const {
    ids.clear();
    for (const OpInput& input : Inputs(tensor)) {
      if (input.tensor) ids.push_back(*input.tensor);
    }
  }

  // Where the op was called or created, outermost first. Empty if that was not recorded.
  virtual std::vector<StackFrame> Stack(TensorId tensor) const = 0;
  // The lines of a file as the dump holds them, or null. A path that a dump names is never opened.
  virtual const std::vector<std::string>* Source(std::string_view file) const = 0;
};

// Where a dump lies.
struct DumpPlace {
  DumpKind kind = DumpKind::kCapture;
  std::string path;  // A capture's file, or the folder that holds tfdbg's runs or file sets.
  std::string name;  // Below its root, as a run's is. No other dump's.

  bool operator==(const DumpPlace&) const = default;
};

}  // namespace tensorglass
