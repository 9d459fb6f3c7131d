#include "cli/demo/recorder.h"

#include <utility>

#include <fmt/format.h>

#include "cli/users_file.h"
#include "storage/files.h"

namespace tensorglass::demo {

Recorder::Recorder(live::RecordingDesk& desk, std::string run_folder)
    : desk_(desk), run_folder_(std::move(run_folder)) {}

bool Recorder::BeginStep(int64_t step) {
  if (!recording_ && desk_.IsAsked()) recording_ = desk_.Begin(step);
  step_start_micros_ = NowMicros();
  return is_recording();
}

void Recorder::EndStep(const TakenStep& taken) {
  if (!recording_) return;
  const int64_t end = NowMicros();
  profile_.AddRange(fmt::format("ProfilerStep#{}", taken.step), step_start_micros_, end);
  profile_.AddOps(taken.tape, end);
  recording_->last_step = taken.step;
  if (++recording_->steps_done == recording_->steps || desk_.IsStopped()) Save(*recording_);
  desk_.Report(*recording_);
  if (recording_->is_over()) recording_.reset();
}

void Recorder::Save(live::Recording& recording) {
  const std::string name = ProfileFileName(0, recording.first_step.value_or(0), recording.id);
  const Result<void> saved =
      cli::SaveUsersFile(JoinPath(run_folder_, name), std::exchange(profile_, {}).Encode(0, 1));
  if (!saved) {
    recording.Fail(saved.error());
    return;
  }
  recording.state = live::Recording::State::kDone;
  recording.file = name;
  if (recording.steps_done < recording.steps) {
    recording.message =
        fmt::format("It was stopped after {} of the {} steps.", recording.steps_done, recording.steps);
  }
}

}  // namespace tensorglass::demo
