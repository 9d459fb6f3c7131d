#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "cli/demo/recorder.h"
#include "cli/demo/training.h"
#include "cli/serving.h"
#include "live/debug_desk.h"
#include "live/publisher.h"
#include "model/capture.h"

namespace tensorglass::demo {

// Does for a training what a hook does: viewers can watch its tensors, pause it, and record a profile.
class LiveRun {
 public:
  LiveRun(Training training, const cli::StopSignals& stop);

  Result<void> TrainUntilStopped();

 private:
  Result<void> Step();
  void PublishTensors(int64_t step);
  void PauseIfWanted(const TakenStep& taken);
  void Hold(const StepCapture& capture, live::DebugStatus::Cause cause, std::vector<std::string> viewers);

  Training training_;
  const cli::StopSignals& stop_;
  live::Publisher publisher_;
  live::DebugDesk& desk_;
  Recorder recorder_;
};

}  // namespace tensorglass::demo
