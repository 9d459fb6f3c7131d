#include "analysis/debug/root_cause.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "analysis/debug/op_filter.h"

namespace tensorglass::debug {
namespace {

// Whether `effect` could be nothing but `cause` passed on.
bool IsCoveredBy(Flaws effect, Flaws cause) {
  return cause != 0 && ((effect & ~cause) == 0 || ((effect | cause) & flaws::kUnspecified) != 0);
}

class Court {
 public:
  Court(const Dump& dump, const Allowance& allowance, const Pattern& allowed)
      : dump_(dump), index_(dump.index()), allowed_ops_(index_, allowed, OpFilter::By::kNameOrType) {
    verdict_.allowance = allowance;
    verdict_.blame.resize(index_.tensors.size());
  }

  Verdict Run() && {
    for (const DumpedStep& step : index_.steps) {
      explained_ = 0;
      for (TensorId id = step.begin; id < step.end; ++id) {
        const DumpedTensor& tensor = index_.tensors[id];
        if (!IsBad(tensor.flaws)) continue;
        verdict_.blame[id] = BlameFor(id, tensor);
        if (verdict_.blame[id] == Blame::kOrigin) verdict_.origins.push_back(id);
        if (verdict_.IsAtFault(id) && index_.ops[tensor.op].pass != Pass::kResult) explained_ |= tensor.flaws;
      }
    }
    return std::move(verdict_);
  }

 private:
  Blame BlameFor(TensorId id, const DumpedTensor& tensor) {
    if (verdict_.allowance.negative_infinity && tensor.flaws == flaws::kNegativeInfinity)
      return Blame::kAllowed;
    Flaws excused = 0;
    dump_.FindInputIds(id, inputs_);
    for (const TensorId input : inputs_) {
      if (verdict_.IsAtFault(input)) return Blame::kInherited;
      if (verdict_.blame[input] == Blame::kAllowed) excused |= index_.tensors[input].flaws;
    }
    if (IsCoveredBy(tensor.flaws, excused)) return Blame::kAllowed;
    if (!verdict_.allowance.ops.empty() && allowed_ops_.Matches(tensor.op)) return Blame::kAllowed;
    // Nothing tells what made such a result, but a fault among the step's ops is the likely reason.
    const bool is_loose_result = inputs_.empty() && index_.ops[tensor.op].pass == Pass::kResult;
    const bool is_explained = (explained_ & flaws::kNan) != 0 || IsCoveredBy(tensor.flaws, explained_);
    return is_loose_result && is_explained ? Blame::kInherited : Blame::kOrigin;
  }

  const Dump& dump_;
  const DumpIndex& index_;
  OpFilter allowed_ops_;
  Verdict verdict_;
  Flaws explained_ = 0;  // Of the step's ops so far.
  std::vector<TensorId> inputs_;
};

// Of the inputs at fault, one with the same kind of flaw: a NaN comes from a NaN rather than from a mask.
std::optional<TensorId> LikeliestCause(const Dump& dump, const Verdict& verdict, TensorId tensor) {
  const std::vector<DumpedTensor>& tensors = dump.index().tensors;
  std::vector<TensorId> inputs;
  dump.FindInputIds(tensor, inputs);
  std::erase_if(inputs, [&](TensorId input) { return input >= tensor || !verdict.IsAtFault(input); });
  if (inputs.empty()) return std::nullopt;
  const auto alike = std::ranges::find_if(
      inputs, [&](TensorId input) { return (tensors[input].flaws & tensors[tensor].flaws) != 0; });
  return alike == inputs.end() ? inputs.front() : *alike;
}

// Each link goes back to the latest spoilt input, so the chain takes the long way, through the loss.
std::vector<TensorId> SpoiltBy(const Dump& dump, const Verdict& verdict, TensorId tensor) {
  std::unordered_map<TensorId, TensorId> cause_of = {{tensor, tensor}};
  TensorId last = tensor;
  std::vector<TensorId> inputs;
  const TensorId end = dump.index().steps[StepOf(dump.index(), tensor)].end;
  for (TensorId id = tensor + 1; id < end; ++id) {
    if (verdict.blame[id] != Blame::kInherited) continue;
    dump.FindInputIds(id, inputs);
    std::erase_if(inputs, [&](TensorId input) { return !cause_of.contains(input); });
    if (inputs.empty()) continue;
    cause_of[id] = std::ranges::max(inputs);
    last = id;
  }
  std::vector<TensorId> chain;
  for (; last != tensor; last = cause_of[last]) chain.push_back(last);
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace

Result<Verdict> Judge(const Dump& dump, const Allowance& allowance) {
  return Pattern::Compile(allowance.ops).map([&](const Pattern& allowed) {
    return Court(dump, allowance, allowed).Run();
  });
}

std::vector<TensorId> PathThrough(const Dump& dump, const Verdict& verdict, TensorId tensor) {
  if (!verdict.IsAtFault(tensor)) return {};
  std::vector<TensorId> path = {tensor};
  while (const std::optional<TensorId> cause = LikeliestCause(dump, verdict, path.back()))
    path.push_back(*cause);
  std::ranges::reverse(path);
  const std::vector<TensorId> spoilt = SpoiltBy(dump, verdict, tensor);
  path.insert(path.end(), spoilt.begin(), spoilt.end());
  return path;
}

std::vector<TensorId> ConsumersOf(const Dump& dump, TensorId tensor) {
  std::vector<TensorId> consumers;
  std::vector<TensorId> inputs;
  const TensorId end = dump.index().steps[StepOf(dump.index(), tensor)].end;
  for (TensorId id = tensor + 1; id < end; ++id) {
    dump.FindInputIds(id, inputs);
    if (std::ranges::count(inputs, tensor) > 0) consumers.push_back(id);
  }
  return consumers;
}

size_t StepOf(const DumpIndex& index, TensorId tensor) {
  return std::ranges::upper_bound(index.steps, tensor, {}, &DumpedStep::end) - index.steps.begin();
}

}  // namespace tensorglass::debug
