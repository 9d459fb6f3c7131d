#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"
#include "cli/demo/spiral_net.h"
#include "tensorglass/summary_writer.h"

namespace tensorglass::demo {

struct Recipe {
  size_t width = 48;
  float learning_rate = 0.05F;
  int64_t warmup_steps = 100;
  std::optional<int64_t> mislabelled_batch_at;
  bool keeps_tracing = true;  // Now and then after the first step, for the graph's statistics.
};

struct TakenStep {
  int64_t step = 0;
  Tape tape;
  std::vector<std::pair<std::string_view, double>> scalars;
};

// A training job that logs to FOLDER/train and FOLDER/eval.
class Training {
 public:
  struct Checkpoint {
    SpiralNet net;
    int64_t step = 0;
  };

  static Result<Training> Start(const std::string& folder, const Recipe& recipe, double wall_time);
  // Opens new files, and marks the restart in them.
  static Result<Training> Resume(const std::string& folder, const Recipe& recipe, Checkpoint from,
                                 double wall_time);

  // Saves a capture of the first step whose loss is not finite.
  TakenStep Step(double wall_time, bool is_taped = false);
  // Dated now, so only for a run that is not written after the fact.
  void LogLayout();
  Result<void> Flush();

  const Checkpoint& state() const { return state_; }
  std::string run_folder() const { return train_log_.logdir(); }

 private:
  Training(const std::string& folder, const Recipe& recipe, Checkpoint state, const WriterOptions& options);

  void Evaluate(Stamp at);

  Recipe recipe_;
  Checkpoint state_;
  std::mt19937 random_;
  SummaryWriter train_log_;
  SummaryWriter eval_log_;
  bool has_blown_up_ = false;
  bool has_lost_capture_ = false;
};

// Trains a few models for the logs to show, dated over the past hour: a healthy one with one bad batch, a
// narrow one, one that was restarted, one that diverges and is captured as it does, and one of two workers.
Result<void> WriteFinishedRuns(const std::string& root, double now);

}  // namespace tensorglass::demo
