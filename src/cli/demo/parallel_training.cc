#include "cli/demo/parallel_training.h"

#include <array>
#include <barrier>
#include <thread>

#include <fmt/format.h>

#include "cli/demo/spiral_net.h"
#include "cli/demo/step_profile.h"
#include "cli/users_file.h"
#include "storage/files.h"
#include "tensorglass/summary_writer.h"

namespace tensorglass::demo {
namespace {

constexpr std::array<size_t, 2> kShares = {192, 768};
constexpr int64_t kSteps = 400;
constexpr int64_t kFirstProfiled = 300;
constexpr int64_t kProfiledSteps = 6;
constexpr float kLearningRate = 0.2F;
constexpr double kSecondsPerParallelStep = 4;

// Stands for the disk that a real job would wait for. Unprofiled steps skip it, so that the demo starts soon.
constexpr std::chrono::microseconds kReadTime{100};

struct Worker {
  SpiralNet net{128, 3};
  StepProfile profile;
  std::vector<Score> scores;
};

using Workers = std::array<Worker, kShares.size()>;

template <class Barrier>
void Train(size_t rank, Worker& worker, Barrier& all_reduce) {
  for (int64_t step = 0; step < kSteps; ++step) {
    const bool is_profiled = step >= kFirstProfiled && step < kFirstProfiled + kProfiledSteps;
    const int64_t start = NowMicros();
    if (is_profiled) std::this_thread::sleep_for(kReadTime);
    const std::vector<Example> batch = MakeSpirals(kShares[rank], static_cast<uint32_t>((2 * step) + rank));
    const int64_t loaded = NowMicros();
    Tape tape(is_profiled);
    worker.scores.push_back(worker.net.Train(batch, kLearningRate, tape));
    const int64_t trained = NowMicros();
    all_reduce.arrive_and_wait();
    const int64_t end = NowMicros();
    if (!is_profiled) continue;
    worker.profile.AddRange(fmt::format("ProfilerStep#{}", step), start, end);
    worker.profile.AddRange("DataLoader", start, loaded);
    worker.profile.AddOps(tape, trained);
    worker.profile.AddRange("all_reduce", trained, end);
  }
}

Result<void> Save(size_t rank, const Worker& worker, const std::string& folder, double wall_time) {
  SummaryWriter log(JoinPath(folder, fmt::format("rank-{}", rank)),
                    {.start_time = wall_time, .on_warning = [](const std::string&) { /* Flush tells. */ }});
  for (int64_t step = 0; step < kSteps; ++step) {
    const Score& score = worker.scores[step];
    log.Log({{"loss", score.loss}, {"accuracy", score.accuracy}},
            Stamp(step, wall_time += kSecondsPerParallelStep));
  }
  if (!log.Flush()) return Failure(fmt::format("Cannot write to {}. Check the free space.", log.logdir()));
  const std::string name = ProfileFileName(rank, kFirstProfiled, "00000001");
  return cli::SaveUsersFile(JoinPath(log.logdir(), name), worker.profile.Encode(rank, kShares.size()));
}

}  // namespace

Result<void> WriteParallelRun(const std::string& folder, double wall_time) {
  try {
    Workers workers;
    std::barrier all_reduce(kShares.size(),
                            [&workers]() noexcept { workers[0].net.AverageWith(workers[1].net); });
    std::jthread second([&] { Train(1, workers[1], all_reduce); });
    Train(0, workers[0], all_reduce);
    second.join();
    return Save(0, workers[0], folder, wall_time).and_then([&] {
      return Save(1, workers[1], folder, wall_time);
    });
  } catch (const std::exception& error) {
    return Failure(error.what());
  }
}

}  // namespace tensorglass::demo
