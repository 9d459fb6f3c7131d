#include "cli/demo/step_profile.h"

#include <chrono>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tensorglass::demo {
namespace {

// All names here are the demo's own, and need no escaping.
std::string EncodeSlice(std::string_view category, std::string_view name, int64_t start, int64_t end,
                        std::string_view arguments) {
  return fmt::format(R"({{"ph":"X","cat":"{}","name":"{}","pid":1,"tid":1,"ts":{},"dur":{},"args":{{{}}}}})",
                     category, name, start, end - start, arguments);
}

std::string_view PhaseOf(const DescribedOp& op) {
  if (op.name.starts_with("gradients/")) return "backward";
  return op.name.starts_with("Momentum/") ? "update" : "forward";
}

}  // namespace

int64_t NowMicros() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::round<std::chrono::microseconds>(now).count();
}

std::string ProfileFileName(size_t rank, int64_t first_step, std::string_view recording) {
  return fmt::format("demo_{}.step_{}.recording_{}.pt.trace.json", rank, first_step, recording);
}

void StepProfile::AddRange(std::string_view name, int64_t start_micros, int64_t end_micros) {
  events_.push_back(EncodeSlice("user_annotation", name, start_micros, end_micros, ""));
}

void StepProfile::AddOps(const Tape& tape, int64_t freed_micros) {
  std::map<std::string_view, std::string> shape_of;
  std::map<std::string_view, std::pair<int64_t, int64_t>> phases;
  std::vector<int64_t> allocations;
  for (const DescribedOp& op : tape.ops()) {
    shape_of[op.name] =
        fmt::format("[{}]", fmt::join(op.outputs[0].shape.value_or(std::vector<int64_t>()), ","));
    if (op.executions.empty() || op.inputs.empty()) continue;
    const DescribedOp::Execution& ran = op.executions[0];
    const int64_t end = ran.start_micros + ran.micros;
    std::vector<std::string_view> shapes;
    shapes.reserve(op.inputs.size());
    for (const std::string& input : op.inputs) shapes.emplace_back(shape_of[input]);
    events_.push_back(
        EncodeSlice("cpu_op", op.op, ran.start_micros, end,
                    fmt::format(R"("Node":"{}","Input Dims":[{}])", op.name, fmt::join(shapes, ","))));
    phases.try_emplace(PhaseOf(op), ran.start_micros, end).first->second.second = end;
    if (ran.allocated_bytes == 0) continue;
    allocations.push_back(ran.allocated_bytes);
    AddMemoryChange(ran.start_micros, allocations.size(), ran.allocated_bytes);
  }
  for (const auto& [name, span] : phases) AddRange(name, span.first, span.second);
  for (size_t i = 0; i < allocations.size(); ++i) AddMemoryChange(freed_micros, i + 1, -allocations[i]);
}

void StepProfile::AddMemoryChange(int64_t micros, size_t address, int64_t bytes) {
  bytes_in_use_ += bytes;
  events_.push_back(
      fmt::format(R"({{"ph":"i","cat":"cpu_instant_event","s":"t","name":"[memory]","pid":1,"tid":1,"ts":{},)"
                  R"("args":{{"Total Allocated":{},"Bytes":{},"Addr":{},"Device Id":-1,"Device Type":0}}}})",
                  micros, bytes_in_use_, bytes, address));
}

std::string StepProfile::Encode(size_t rank, size_t world_size) const {
  return fmt::format(
      R"({{"schemaVersion":1,"host_name":"demo","distributedInfo":{{"rank":{},"world_size":{}}},)"
      R"("traceEvents":[)"
      R"({{"ph":"M","name":"process_name","pid":1,"args":{{"name":"tensorglass demo"}}}},)"
      R"({{"ph":"M","name":"thread_name","pid":1,"tid":1,"args":{{"name":"trainer"}}}},)"
      "\n{}]}}\n",
      rank, world_size, fmt::join(events_, ",\n"));
}

}  // namespace tensorglass::demo
