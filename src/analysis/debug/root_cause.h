// Finds where bad values begin, and where they go.
#pragma once

#include <cstddef>
#include <vector>

#include "base/result.h"
#include "model/dump.h"

namespace tensorglass::debug {

enum class Blame : uint8_t {
  kNone,       // Finite, or not measured.
  kAllowed,    // Made by an allowed op, or no worse than such an input.
  kOrigin,     // Bad, though none of its inputs is known to be.
  kInherited,  // Bad, as one of its inputs is.
};
inline constexpr std::array<std::string_view, 4> kBlameNames = {"none", "allowed", "origin", "inherited"};

struct Verdict {
  Allowance allowance;
  std::vector<Blame> blame;       // For each tensor.
  std::vector<TensorId> origins;  // In order. The first is the root cause.

  bool IsAtFault(TensorId tensor) const { return blame[tensor] >= Blame::kOrigin; }
};

// Fails only for a wrong pattern.
Result<Verdict> Judge(const Dump& dump, const Allowance& allowance);

// The chain of bad tensors that runs through one, from its origin to the last that it spoils in its step.
// Empty for a tensor that is not at fault.
std::vector<TensorId> PathThrough(const Dump& dump, const Verdict& verdict, TensorId tensor);

// The tensors of its step whose ops take it.
std::vector<TensorId> ConsumersOf(const Dump& dump, TensorId tensor);

// An index into the dump's steps.
size_t StepOf(const DumpIndex& index, TensorId tensor);

}  // namespace tensorglass::debug
