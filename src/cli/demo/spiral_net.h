#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

namespace tensorglass::demo {

struct Example {
  std::array<float, 2> position;
  size_t arm;
};

// Points on three noisy, interleaved spiral arms.
std::vector<Example> MakeSpirals(size_t count, uint32_t seed);

struct Score {
  float loss = 0;
  float accuracy = 0;
};

// A network with one hidden layer that learns which arm a point lies on, by gradient descent with momentum.
// A copy is a checkpoint.
class SpiralNet {
 public:
  static constexpr size_t kArms = 3;

  SpiralNet(size_t width, uint32_t seed);

  Score Train(std::span<const Example> batch, float learning_rate);
  Score Evaluate(std::span<const Example> examples) const;

  float GradientNorm() const;  // Of the last batch.
  float WeightNorm() const;

 private:
  // The weights into and out of one hidden unit, side by side.
  static constexpr size_t kBias = 2;
  static constexpr size_t kFirstOutput = 3;
  using Unit = std::array<float, kFirstOutput + kArms>;

  // Fills `hidden`, adds to `score`, and returns each arm's probability.
  std::array<float, kArms> Forward(const Example& example, std::vector<float>& hidden, Score& score) const;

  std::vector<Unit> weights_;
  std::vector<Unit> gradients_;
  std::vector<Unit> velocities_;
};

}  // namespace tensorglass::demo
