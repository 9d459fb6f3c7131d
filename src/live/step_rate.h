#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "live/channel.h"

namespace tensorglass::live {

// How many steps a second a trainer takes, from looks at its step. It errs on the high side.
class StepRate {
 public:
  double value() const { return std::ranges::max(samples_); }

  void Look(int64_t step, Clock::time_point now) {
    constexpr double kShortestSample = 0.2;
    const double seconds = std::chrono::duration<double>(now - moved_).count();
    if (step_ && step >= *step_ && seconds < kShortestSample) return;
    if (step == step_) {
      // It may be waiting for a rank that is paused.
      if (seconds > 1) samples_.fill(std::min(value(), 1 / seconds));
      return;
    }
    if (step_ && step > *step_)
      samples_[next_++ % samples_.size()] =
          (static_cast<double>(step) - static_cast<double>(*step_)) / seconds;
    step_ = step;
    moved_ = now;
  }

  // The time until the next look does not count.
  void Suspend() { step_.reset(); }

 private:
  std::array<double, 4> samples_{};
  size_t next_ = 0;
  std::optional<int64_t> step_;
  Clock::time_point moved_;
};

}  // namespace tensorglass::live
