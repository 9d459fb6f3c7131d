// What TensorFlow's ops do, as far as their names tell.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace tensorglass::ops {

inline bool IsOneOf(std::string_view op, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, op) != names.end();
}

inline bool Mentions(std::string_view op, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return op.find(word) != op.npos; });
}

inline bool IsConstant(std::string_view op) { return IsOneOf(op, {"Const", "HostConst"}); }
inline bool IsPlaceholder(std::string_view op) { return IsOneOf(op, {"Placeholder", "PlaceholderV2"}); }
inline bool IsVariable(std::string_view op) { return IsOneOf(op, {"Variable", "VariableV2", "VarHandleOp"}); }
inline bool IsSwitch(std::string_view op) { return IsOneOf(op, {"Switch", "RefSwitch"}); }
inline bool IsMerge(std::string_view op) { return IsOneOf(op, {"Merge", "RefMerge"}); }
inline bool IsNextIteration(std::string_view op) {
  return IsOneOf(op, {"NextIteration", "RefNextIteration"});
}
inline bool IsEnter(std::string_view op) { return IsOneOf(op, {"Enter", "RefEnter"}); }

// Its output is its first input.
inline bool IsPassThrough(std::string_view op) {
  return IsOneOf(op, {"Identity", "RefIdentity", "Snapshot", "StopGradient", "PreventGradient",
                      "PlaceholderWithDefault", "_Arg", "_Retval"});
}

// Known before the step, wherever the input's shape is.
inline bool ReadsShapeOnly(std::string_view op) {
  return IsOneOf(op, {"Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike", "BroadcastGradientArgs"});
}

// Two such nodes give different results from the same inputs.
inline bool IsStateful(std::string_view op) {
  return Mentions(
      op, {"Random", "TruncatedNormal", "Multinomial", "Variable", "Resource", "Assign", "Apply", "Scatter",
           "Iterator", "Queue", "Table", "TensorArray", "Stack", "PyFunc", "Stateful"});
}

// As opposed to holding, routing or ordering values.
inline bool Computes(std::string_view op) {
  return !(IsConstant(op) || IsPlaceholder(op) || IsVariable(op) || IsPassThrough(op) || ReadsShapeOnly(op) ||
           IsSwitch(op) || IsMerge(op) || IsEnter(op) || IsNextIteration(op) ||
           IsOneOf(op, {"NoOp", "IdentityN", "Exit", "RefExit", "LoopCond", "ReadVariableOp"}));
}

inline bool IsApply(std::string_view op) {
  return op.starts_with("Apply") || op.starts_with("SparseApply") || op.starts_with("ResourceApply") ||
         op.starts_with("ResourceSparseApply");
}

inline bool SavesOrRestores(std::string_view op) {
  return IsOneOf(op, {"Save", "SaveV2", "SaveSlices", "Restore", "RestoreV2", "RestoreSlice",
                      "MergeV2Checkpoints", "ShardedFilename"});
}

// Makes a value for the logs, as opposed to merging or flushing such values.
inline bool MakesSummary(std::string_view op) {
  return (op.ends_with("Summary") || op.ends_with("SummaryV2")) &&
         !IsOneOf(op, {"MergeSummary", "WriteGraphSummary", "StatsAggregatorSummary"});
}

// A table that cannot be read until it has been filled. Mutable ones start empty.
inline bool IsStaticTable(std::string_view op) {
  return IsOneOf(op, {"HashTable", "HashTableV2", "AnonymousHashTable"});
}
inline bool FillsTable(std::string_view op) {
  return op.starts_with("InitializeTable") || op.starts_with("LookupTableImport");
}
inline bool ReadsTable(std::string_view op) { return op.starts_with("LookupTableFind"); }

}  // namespace tensorglass::ops
