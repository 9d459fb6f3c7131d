#include "cli/demo/capture.h"

#include <map>

#include <fmt/format.h>

#include "cli/demo/net_source.h"
#include "formats/debug/capture_file.h"
#include "formats/debug/measure.h"
#include "formats/dtype.h"
#include "writer/arrays.h"

namespace tensorglass::demo {
namespace {

constexpr const char* kCapturedDevice = "CPU:0";

Pass PassOf(const DescribedOp& op) {
  if (op.inputs.empty()) return Pass::kInput;
  if (op.name.starts_with("gradients/")) return Pass::kBackward;
  return op.op == "ApplyMomentum" ? Pass::kUpdate : Pass::kForward;
}

// It refers to the values, which are floats or doubles.
CapturedTensor Keep(const ArrayView& values) {
  const auto type = static_cast<int64_t>(values.type);
  const TensorHealth health = MeasureHealth(type, BytesOf(values));
  return {.flaws = FlawsOf(health),
          .facts = {.shape = values.shape, .dtype = TypeName(type), .health = health},
          .type = type,
          .bytes = BytesOf(values)};
}

}  // namespace

StepCapture CaptureOf(const Tape& tape, int64_t step, double wall_time) {
  StepCapture capture{.step = step,
                      .label = "train",
                      .wall_time = wall_time,
                      .mode = std::string(kCaptureMode),
                      .framework = std::string(kFramework),
                      .sources = {{std::string(kNetSourceFile), std::string(NetSource())}}};
  // Each op has one output, and runs once.
  std::map<std::string, TensorId> tensor_of;
  for (const DescribedOp& op : tape.ops()) {
    const auto id = static_cast<TensorId>(capture.ops.size());
    const auto& [value, place] = tape.outcomes()[id];
    CapturedOp captured{
        .op = {.name = op.name, .type = op.op, .device = kCapturedDevice, .pass = PassOf(op)},
        .stack = {{std::string(kNetSourceFile), place.line, place.function}},
        .outputs = {Keep({value.values.data(), op.outputs.front().shape.value_or(std::vector<int64_t>())})}};
    for (const std::string& input : op.inputs) captured.inputs.push_back({.tensor = tensor_of.at(input)});
    tensor_of.emplace(op.name, id);
    capture.ops.push_back(std::move(captured));
  }
  return capture;
}

void AddResult(StepCapture& capture, std::string_view name, const ArrayView& values) {
  CapturedOp& result = capture.ops.emplace_back();
  result.op.name = name;
  result.op.type = values.shape.empty() ? "Scalar" : "Result";
  result.op.device = kCapturedDevice;
  result.op.pass = Pass::kResult;
  result.outputs = {Keep(values)};
}

IoResult<void> SaveCapture(const Tape& tape, const std::string& run_folder, int64_t step, double wall_time) {
  StepCapture capture = CaptureOf(tape, step, wall_time);
  capture.reason = "The loss is not finite.";
  return WriteCapture(
      fmt::format("{}/plugins/tensorglass/{}/step-{}{}", run_folder, kCapturesFolder, step, kCaptureEnding),
      capture);
}

}  // namespace tensorglass::demo
