#include "cli/demo/training.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "cli/demo/capture.h"
#include "cli/demo/parallel_training.h"
#include "cli/demo/showcase.h"
#include "formats/graph_encoder.h"
#include "storage/files.h"

namespace tensorglass::demo {
namespace {

constexpr size_t kBatchSize = 32;
constexpr int64_t kStepsPerEvaluation = 100;
constexpr int64_t kStepsPerTrace = 1000;
constexpr float kStepsToHalveRate = 1500;
constexpr double kSecondsPerPastStep = 0.4;
constexpr int64_t kPastSteps = 6000;

const std::vector<Example>& TrainingSet() {
  static const std::vector<Example> examples = MakeSpirals(600, 1);
  return examples;
}

const std::vector<Example>& EvaluationSet() {
  static const std::vector<Example> examples = MakeSpirals(300, 2);
  return examples;
}

float LearningRate(const Recipe& recipe, int64_t step) {
  const float warmth = std::min(1.0F, static_cast<float>(step + 1) / static_cast<float>(recipe.warmup_steps));
  return recipe.learning_rate * warmth / (1 + static_cast<float>(step) / kStepsToHalveRate);
}

Result<void> TrainUntil(Training& training, int64_t end_step, double& clock) {
  while (training.state().step < end_step) training.Step(clock += kSecondsPerPastStep);
  return training.Flush();
}

Result<void> WriteRun(const std::string& folder, const Recipe& recipe, int64_t steps, double clock) {
  Result<Training> training = Training::Start(folder, recipe, clock);
  if (!training) return Failure(training.error());
  if (Result<void> trained = TrainUntil(*training, steps, clock); !trained) return trained;
  const SpiralNet& net = training->state().net;
  if (!std::isfinite(net.WeightNorm())) return {};
  return WriteEmbedding(net, EvaluationSet(), JoinPath(folder, "eval"));
}

// Dies some way past its checkpoint, and is resumed from there with a lower learning rate.
Result<void> WriteRestartedRun(const std::string& folder, double clock) {
  constexpr double kSecondsDown = 240;
  Result<Training> first = Training::Start(folder, {.learning_rate = 0.25F}, clock);
  if (!first) return Failure(first.error());
  if (Result<void> trained = TrainUntil(*first, 2000, clock); !trained) return trained;
  const Training::Checkpoint checkpoint = first->state();
  if (Result<void> trained = TrainUntil(*first, 3000, clock); !trained) return trained;

  Result<Training> second =
      Training::Resume(folder, {.learning_rate = 0.02F}, checkpoint, clock += kSecondsDown);
  if (!second) return Failure(second.error());
  return TrainUntil(*second, kPastSteps, clock);
}

}  // namespace

Training::Training(const std::string& folder, const Recipe& recipe, Checkpoint state,
                   const WriterOptions& options)
    : recipe_(recipe),
      state_(std::move(state)),
      random_(static_cast<uint32_t>(state_.step + recipe.width)),
      train_log_(JoinPath(folder, "train"), options),
      eval_log_(JoinPath(folder, "eval"), options) {
  const Stamp at(state_.step, options.start_time);
  // The rates are floats, whose doubles would show with a tail of digits.
  const double rate = std::round(1000.0 * recipe.learning_rate) / 1000;
  train_log_.AddHyperparameters({{"width", static_cast<double>(recipe.width)},
                                 {"base_rate", rate},
                                 {"warmup_steps", static_cast<double>(recipe.warmup_steps)},
                                 {"bad_batch", recipe.mislabelled_batch_at.has_value()}},
                                {"loss", "accuracy"}, at);
}

Result<Training> Training::Start(const std::string& folder, const Recipe& recipe, double wall_time) {
  return Resume(folder, recipe, {SpiralNet(recipe.width, 3)}, wall_time);
}

Result<Training> Training::Resume(const std::string& folder, const Recipe& recipe, Checkpoint from,
                                  double wall_time) {
  WriterOptions options{.start_time = wall_time, .on_warning = [](const std::string&) { /* Flush tells. */ }};
  if (from.step > 0) options.purge_step = from.step;
  try {
    return Training(folder, recipe, std::move(from), options);
  } catch (const std::exception& error) {
    return Failure(error.what());
  }
}

TakenStep Training::Step(double wall_time, bool is_taped) {
  const int64_t step = state_.step++;
  std::uniform_int_distribution<size_t> any_example(0, TrainingSet().size() - 1);
  std::array<Example, kBatchSize> batch{};
  for (Example& example : batch) {
    example = TrainingSet()[any_example(random_)];
    if (step == recipe_.mislabelled_batch_at) example.arm = (example.arm + 1) % SpiralNet::kArms;
  }
  const float rate = LearningRate(recipe_, step);
  const bool is_traced = step == 0 || (recipe_.keeps_tracing && step % kStepsPerTrace == 0);
  Tape tape(is_taped || is_traced);
  SpiralNet before = state_.net;
  const Score score = state_.net.Train(batch, rate, tape);
  if (!std::isfinite(score.loss) && !has_blown_up_) {
    // As the hooks do it: only a step that went wrong is run again, and recorded.
    has_blown_up_ = true;
    Tape replay(true);
    before.Train(batch, rate, replay);
    has_lost_capture_ = !SaveCapture(replay, train_log_.logdir(), step, wall_time);
  }
  const Stamp at(step, wall_time);
  if (step == 0) train_log_.AddGraphDef(EncodeGraphDef(tape.ops()), at);
  if (is_traced) train_log_.AddRunMetadata(fmt::format("step_{}", step), EncodeRunMetadata(tape.ops()), at);
  TakenStep taken{step,
                  std::move(tape),
                  {{"loss", score.loss},
                   {"accuracy", score.accuracy},
                   {"learning_rate", rate},
                   {"norms/gradients", state_.net.GradientNorm()},
                   {"norms/weights", state_.net.WeightNorm()}}};
  train_log_.Log(taken.scalars, at);
  if (step % kStepsPerEvaluation == 0) Evaluate(at);
  return taken;
}

void Training::Evaluate(Stamp at) {
  const Score held_out = state_.net.Evaluate(EvaluationSet());
  const double margin =
      2 * std::sqrt(held_out.accuracy * (1 - held_out.accuracy) / static_cast<float>(EvaluationSet().size()));
  eval_log_.Log({{"loss", held_out.loss},
                 {"accuracy", held_out.accuracy},
                 {"accuracy_bounds/lower", held_out.accuracy - margin},
                 {"accuracy_bounds/middle", held_out.accuracy},
                 {"accuracy_bounds/upper", held_out.accuracy + margin}},
                at);
  LogShowcase(state_.net, EvaluationSet(), eval_log_, at);
}

void Training::LogLayout() { demo::LogLayout(train_log_); }

Result<void> Training::Flush() {
  if (train_log_.Flush() && eval_log_.Flush() && !has_lost_capture_) return {};
  return Failure(
      fmt::format("Cannot write to {}. Check the free space, or choose another folder with --logdir.",
                  train_log_.logdir()));
}

Result<void> WriteFinishedRuns(const std::string& root, double now) {
  const double start = now - 3600;
  const auto folder = [&](std::string_view name) { return JoinPath(root, name); };
  return WriteRun(folder("baseline"), {.mislabelled_batch_at = 4200}, kPastSteps, start)
      .and_then([&] { return WriteRun(folder("narrow"), {.width = 8}, kPastSteps, start + 120); })
      .and_then([&] { return WriteRestartedRun(folder("restarted"), start + 240); })
      .and_then([&] {
        return WriteRun(folder("diverged"), {.width = 256, .learning_rate = 8, .warmup_steps = 12'000}, 3000,
                        start + 360);
      })
      .and_then([&] { return WriteParallelRun(folder("parallel"), start + 480); });
}

}  // namespace tensorglass::demo
