#include "cli/demo/spiral_net.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tensorglass::demo {
namespace {

constexpr float kMomentum = 0.9F;

template <class Units>
float Norm(const Units& units) {
  float sum = 0;
  for (const auto& unit : units) {
    for (const float weight : unit) sum += weight * weight;
  }
  return std::sqrt(sum);
}

Score Average(Score sum, size_t count) {
  return {sum.loss / static_cast<float>(count), sum.accuracy / static_cast<float>(count)};
}

}  // namespace

std::vector<Example> MakeSpirals(size_t count, uint32_t seed) {
  constexpr float kTurn = 2 * std::numbers::pi_v<float>;
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> radii(0.1F, 1);
  std::normal_distribution<float> noise(0, 0.42F);
  std::vector<Example> examples;
  examples.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const size_t arm = i % SpiralNet::kArms;
    const float radius = radii(random);
    const float angle = kTurn * (radius + static_cast<float>(arm) / SpiralNet::kArms) + noise(random);
    examples.push_back({{radius * std::cos(angle), radius * std::sin(angle)}, arm});
  }
  return examples;
}

SpiralNet::SpiralNet(size_t width, uint32_t seed) : weights_(width), gradients_(width), velocities_(width) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  const float output_scale = 1 / std::sqrt(static_cast<float>(width));
  for (Unit& unit : weights_) {
    for (size_t i = 0; i < unit.size(); ++i) unit[i] = normal(random) * (i < kFirstOutput ? 1 : output_scale);
  }
}

std::array<float, SpiralNet::kArms> SpiralNet::Forward(const Example& example, std::vector<float>& hidden,
                                                       Score& score) const {
  std::array<float, kArms> outputs{};
  hidden.clear();
  for (const Unit& unit : weights_) {
    const float active =
        std::max(unit[0] * example.position[0] + unit[1] * example.position[1] + unit[kBias], 0.0F);
    hidden.push_back(active);
    for (size_t arm = 0; arm < kArms; ++arm) outputs[arm] += active * unit[kFirstOutput + arm];
  }
  score.accuracy += std::ranges::max_element(outputs) == outputs.begin() + example.arm ? 1.0F : 0.0F;

  // A plain softmax, as people write it: too high a learning rate overflows it, and the demo has a real NaN.
  float total = 0;
  for (float& output : outputs) total += output = std::exp(output);
  for (float& output : outputs) output /= total;
  score.loss -= std::log(outputs[example.arm]);
  return outputs;
}

Score SpiralNet::Train(std::span<const Example> batch, float learning_rate) {
  std::ranges::fill(gradients_, Unit{});
  Score sum;
  std::vector<float> hidden;
  for (const Example& example : batch) {
    std::array<float, kArms> errors = Forward(example, hidden, sum);
    errors[example.arm] -= 1;
    for (float& error : errors) error /= static_cast<float>(batch.size());
    for (size_t u = 0; u < weights_.size(); ++u) {
      if (hidden[u] <= 0) continue;
      float hidden_error = 0;
      for (size_t arm = 0; arm < kArms; ++arm) {
        gradients_[u][kFirstOutput + arm] += errors[arm] * hidden[u];
        hidden_error += errors[arm] * weights_[u][kFirstOutput + arm];
      }
      gradients_[u][0] += hidden_error * example.position[0];
      gradients_[u][1] += hidden_error * example.position[1];
      gradients_[u][kBias] += hidden_error;
    }
  }
  for (size_t u = 0; u < weights_.size(); ++u) {
    for (size_t i = 0; i < weights_[u].size(); ++i) {
      velocities_[u][i] = kMomentum * velocities_[u][i] + gradients_[u][i];
      weights_[u][i] -= learning_rate * velocities_[u][i];
    }
  }
  return Average(sum, batch.size());
}

Score SpiralNet::Evaluate(std::span<const Example> examples) const {
  Score sum;
  std::vector<float> hidden;
  for (const Example& example : examples) Forward(example, hidden, sum);
  return Average(sum, examples.size());
}

float SpiralNet::GradientNorm() const { return Norm(gradients_); }
float SpiralNet::WeightNorm() const { return Norm(weights_); }

}  // namespace tensorglass::demo
