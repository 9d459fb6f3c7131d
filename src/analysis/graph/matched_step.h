#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/graph/cost.h"
#include "analysis/graph/indexed_graph.h"
#include "model/step_trace.h"

namespace tensorglass {

// An op of the graph that really ran: one that has records, is in a partition graph, or is named as an input.
struct RuntimeOp {
  struct Input {
    const RuntimeOp* producer;  // Behind any transfer.
    int slot;
  };

  std::string_view name;
  NodeIndex node = kNoNode;  // Unless the runtime added it.
  std::string_view op;
  std::string_view device;                   // Empty if it is only named as an input.
  std::optional<std::vector<Input>> inputs;  // If the trace tells.
  std::map<int, const OpOutput*> outputs;    // The slots that got a value.
  std::map<std::string_view, Cost> costs;    // By device.
  bool is_in_partition = false;

  bool ran() const { return !costs.empty(); }
};

// One traced step, with its ops matched to the logged nodes. The graph must outlive it.
class MatchedStep {
 public:
  MatchedStep(const IndexedGraph& graph, StepTrace trace);
  MatchedStep(const MatchedStep&) = delete;
  MatchedStep& operator=(const MatchedStep&) = delete;

  const IndexedGraph& graph() const { return graph_; }
  const StepTrace& trace() const { return trace_; }
  const std::deque<RuntimeOp>& ops() const { return ops_; }

  // Null if the trace does not know the node.
  const RuntimeOp* OpOf(NodeIndex node) const { return op_of_node_[node]; }
  bool Ran(NodeIndex node) const { return op_of_node_[node] != nullptr && op_of_node_[node]->ran(); }

  int64_t micros() const { return micros_; }
  // For each device of the trace, the time in which it ran at least one op.
  const std::map<std::string_view, int64_t>& busy_micros() const { return busy_micros_; }

 private:
  RuntimeOp& OpNamed(std::string_view name);
  const RuntimeOp& ProducerNamed(std::string_view name);
  void AddCosts(const DeviceRecords& device);
  void AddInputs(std::string_view name, const std::vector<NodeInput>& inputs);

  const IndexedGraph& graph_;
  const int64_t micros_;
  const StepTrace trace_;
  std::deque<RuntimeOp> ops_;
  std::vector<RuntimeOp*> op_of_node_;
  std::unordered_map<std::string_view, RuntimeOp*> added_ops_;
  std::map<std::string_view, int64_t> busy_micros_;
};

}  // namespace tensorglass
