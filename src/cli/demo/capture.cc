#include "cli/demo/capture.h"

#include <map>

#include <fmt/format.h>

#include "cli/demo/net_source.h"
#include "formats/debug/capture_file.h"
#include "formats/debug/measure.h"

namespace tensorglass::demo {
namespace {

Pass PassOf(const DescribedOp& op) {
  if (op.inputs.empty()) return Pass::kInput;
  if (op.name.starts_with("gradients/")) return Pass::kBackward;
  return op.op == "ApplyMomentum" ? Pass::kUpdate : Pass::kForward;
}

// It refers to the matrix.
CapturedTensor Keep(const Matrix& matrix, const DescribedOp::Output& output) {
  const std::string_view bytes(reinterpret_cast<const char*>(matrix.values.data()),
                               matrix.values.size() * sizeof(float));
  const TensorHealth health = MeasureHealth(output.dtype, bytes);
  return {.flaws = FlawsOf(health),
          .facts = {.shape = output.shape, .dtype = "float32", .health = health},
          .type = output.dtype,
          .bytes = bytes};
}

}  // namespace

IoResult<void> SaveCapture(const Tape& tape, const std::string& run_folder, int64_t step, double wall_time) {
  StepCapture capture{.step = step,
                      .label = "train",
                      .wall_time = wall_time,
                      .mode = "op by op",
                      .framework = "tensorglass demo",
                      .reason = "The loss is not finite.",
                      .sources = {{std::string(kNetSourceFile), std::string(NetSource())}}};
  // Each op has one output, and runs once.
  std::map<std::string, TensorId> tensor_of;
  for (const DescribedOp& op : tape.ops()) {
    const auto id = static_cast<TensorId>(capture.ops.size());
    const auto& [value, place] = tape.outcomes()[id];
    CapturedOp captured{.op = {.name = op.name, .type = op.op, .device = "CPU:0", .pass = PassOf(op)},
                        .stack = {{std::string(kNetSourceFile), place.line, place.function}},
                        .outputs = {Keep(value, op.outputs.front())}};
    for (const std::string& input : op.inputs) captured.inputs.push_back({.tensor = tensor_of.at(input)});
    tensor_of.emplace(op.name, id);
    capture.ops.push_back(std::move(captured));
  }
  return WriteCapture(
      fmt::format("{}/plugins/tensorglass/{}/step-{}{}", run_folder, kCapturesFolder, step, kCaptureEnding),
      capture);
}

}  // namespace tensorglass::demo
