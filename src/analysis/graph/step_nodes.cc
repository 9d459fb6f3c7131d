#include "analysis/graph/step_nodes.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>

namespace tensorglass {
namespace {

// The ops of a dump that nothing tells apart, which some dumps list once for each execution.
struct Kind {
  uint32_t op = 0;
  uint32_t runs = 0;
  NodeIndex node = kNoNode;  // Of the latest execution.
};

class Kinds {
 public:
  explicit Kinds(const DumpIndex& index) : index_(index), of_op_(index.ops.size()) {}

  Kind& Of(uint32_t op) {
    if (of_op_[op] == nullptr) {
      const DumpedOp& dumped = index_.ops[op];
      const Key key{dumped.name, dumped.type, dumped.device, dumped.pass};
      of_op_[op] = &kinds_.try_emplace(key, Kind{.op = op}).first->second;
    }
    return *of_op_[op];
  }

  size_t size() const { return kinds_.size(); }

  size_t CountNodesIfUnrolled() const {
    size_t count = 0;
    for (const auto& [key, kind] : kinds_) count += kind.runs <= kMostUnrolled ? kind.runs : 1;
    return count;
  }

 private:
  using Key = std::tuple<std::string_view, std::string_view, std::string_view, Pass>;

  const DumpIndex& index_;
  std::map<Key, Kind> kinds_;
  std::vector<Kind*> of_op_;
};

// A tensor begins an execution if its op's latest one already has that output.
std::vector<TensorId> FindExecutions(const DumpIndex& index, TensorRange range) {
  std::vector<TensorId> executions;
  std::unordered_map<uint32_t, std::vector<bool>> filled_slots;
  for (TensorId id = range.begin; id < range.end; ++id) {
    const DumpedTensor& tensor = index.tensors[id];
    std::vector<bool>& filled = filled_slots[tensor.op];
    if (filled.empty() || (tensor.slot < filled.size() && filled[tensor.slot])) {
      executions.push_back(id);
      filled.clear();
    }
    if (tensor.slot >= filled.size()) filled.resize(tensor.slot + size_t{1});
    filled[tensor.slot] = true;
  }
  return executions;
}

std::string_view TopScopeOf(std::string_view name) { return name.substr(0, name.find('/')); }

}  // namespace

TensorRange ChooseDrawnRange(const DumpIndex& index, const DumpedStep& step, TensorId around) {
  const TensorRange whole{step.begin, step.end};
  if (whole.size() <= kMostStepNodes) return whole;
  Kinds kinds(index);
  for (TensorId id = whole.begin; id < whole.end && kinds.size() <= kMostStepNodes; ++id)
    kinds.Of(index.tensors[id].op);
  if (kinds.size() <= kMostStepNodes) return whole;

  // Stretches overlap by half, so that a tensor has its neighbours, and those share its picture.
  constexpr size_t kStride = kMostStepNodes / 2;
  const size_t offset = whole.Holds(around) ? around - whole.begin : 0;
  const size_t aligned = (offset - std::min(offset, kStride / 2)) / kStride * kStride;
  const size_t begin = whole.begin + std::min(aligned, whole.size() - kMostStepNodes);
  return {static_cast<TensorId>(begin), static_cast<TensorId>(begin + kMostStepNodes)};
}

StepNodes GroupIntoNodes(const DumpIndex& index, TensorRange range) {
  StepNodes nodes{.executions = FindExecutions(index, range)};
  Kinds kinds(index);
  for (const TensorId first : nodes.executions) ++kinds.Of(index.tensors[first].op).runs;
  const uint32_t most_unrolled = kinds.CountNodesIfUnrolled() <= kMostStepNodes ? kMostUnrolled : 1;

  nodes.node_of.reserve(range.size());
  auto next_execution = nodes.executions.begin();
  for (TensorId id = range.begin; id < range.end; ++id) {
    Kind& kind = kinds.Of(index.tensors[id].op);
    if (next_execution != nodes.executions.end() && *next_execution == id) {
      ++next_execution;
      if (kind.node == kNoNode || kind.runs <= most_unrolled) {
        kind.node = static_cast<NodeIndex>(nodes.op_of.size());
        nodes.op_of.push_back(kind.op);
        nodes.runs.push_back(0);
      }
      ++nodes.runs[kind.node];
    }
    nodes.node_of.push_back(kind.node);
  }
  return nodes;
}

std::vector<std::string> NameNodes(std::span<const DumpedOp* const> ops) {
  std::unordered_set<std::string_view> forward_scopes;
  for (const DumpedOp* op : ops) {
    if (op->pass == Pass::kForward) forward_scopes.insert(TopScopeOf(op->name));
  }

  struct Uses {
    size_t count = 0;
    size_t last_number = 0;
  };
  std::unordered_map<std::string, Uses> uses;
  std::vector<std::string> names;
  names.reserve(ops.size());
  for (const DumpedOp* op : ops) {
    std::string name = op->name.empty() ? "unnamed" : op->name;
    const bool follows_forward = op->pass == Pass::kBackward || op->pass == Pass::kUpdate;
    const bool is_loose = name.find('/') == std::string::npos;
    if (follows_forward && (is_loose || forward_scopes.contains(TopScopeOf(name))))
      name = fmt::format("{}/{}", kPassNames[static_cast<size_t>(op->pass)], name);
    ++uses[name].count;
    names.push_back(std::move(name));
  }

  for (std::string& name : names) {
    Uses& own = uses.at(name);
    if (own.count == 1) continue;
    const std::string shared = name;
    while (uses.contains(name)) name = fmt::format("{} #{}", shared, ++own.last_number);
  }
  return names;
}

}  // namespace tensorglass
