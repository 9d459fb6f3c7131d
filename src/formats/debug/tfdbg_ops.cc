#include "formats/debug/tfdbg_ops.h"

#include <array>

#include "base/text.h"

namespace tensorglass::tfdbg {
namespace {

using namespace std::string_view_literals;

constexpr std::array kInputTypes = {
    "Const"sv,       "HostConst"sv,     "Placeholder"sv, "PlaceholderV2"sv,   "PlaceholderWithDefault"sv,
    "_Arg"sv,        "Variable"sv,      "VariableV2"sv,  "IteratorGetNext"sv, "IteratorGetNextSync"sv,
    "VarHandleOp"sv, "ReadVariableOp"sv};
constexpr std::array kUpdatePrefixes = {"Apply"sv,         "SparseApply"sv,         "Assign"sv,
                                        "ResourceApply"sv, "ResourceSparseApply"sv, "ResourceScatter"sv};
constexpr std::array kPassingTypes = {
    "Identity"sv, "RefIdentity"sv, "Snapshot"sv,  "StopGradient"sv,  "PreventGradient"sv,
    "Copy"sv,     "CopyHost"sv,    "Enter"sv,     "RefEnter"sv,      "Exit"sv,
    "RefExit"sv,  "Switch"sv,      "RefSwitch"sv, "NextIteration"sv, "RefNextIteration"sv,
    "LoopCond"sv, "_Recv"sv,       "_HostRecv"sv, "EnsureShape"sv,   "PlaceholderWithDefault"sv};

bool IsGradientScope(std::string_view scope) {
  constexpr std::string_view kNumbered = "gradients_";
  return scope == "gradients" || scope == "gradient_tape" ||
         (scope.starts_with(kNumbered) && ParseNumber<uint32_t>(scope.substr(kNumbered.size())));
}

}  // namespace

Pass PassOf(std::string_view name, std::string_view type) {
  while (name.find('/') != std::string_view::npos) {
    if (IsGradientScope(TakeUntil(name, '/'))) return Pass::kBackward;
  }
  if (type.empty()) return Pass::kUnknown;
  if (std::ranges::find(kInputTypes, type) != kInputTypes.end()) return Pass::kInput;
  const bool updates =
      std::ranges::any_of(kUpdatePrefixes, [&](auto prefix) { return type.starts_with(prefix); });
  return updates ? Pass::kUpdate : Pass::kForward;
}

bool PassesOnFirstInput(std::string_view type) {
  return std::ranges::find(kPassingTypes, type) != kPassingTypes.end();
}

bool PassesOnAnyInput(std::string_view type) { return type == "Merge" || type == "RefMerge"; }

}  // namespace tensorglass::tfdbg
