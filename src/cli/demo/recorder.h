#pragma once

#include <optional>
#include <string>

#include "cli/demo/step_profile.h"
#include "cli/demo/training.h"
#include "live/recording_desk.h"

namespace tensorglass::demo {

// Records the profiles that viewers ask for.
class Recorder {
 public:
  Recorder(live::RecordingDesk& desk, std::string run_folder);

  // Returns whether the step is to be taped, and handed to EndStep.
  bool BeginStep(int64_t step);
  void EndStep(const TakenStep& taken);

  bool is_recording() const { return recording_.has_value(); }

 private:
  void Save(live::Recording& recording);

  live::RecordingDesk& desk_;
  const std::string run_folder_;
  std::optional<live::Recording> recording_;
  StepProfile profile_;
  int64_t step_start_micros_ = 0;
};

}  // namespace tensorglass::demo
