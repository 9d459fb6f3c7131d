#include "live/debug_remote.h"

#include <atomic>
#include <thread>

#include <gmock/gmock.h>

#include "live/debug_desk.h"
#include "live/publisher.h"
#include "support/logs.h"

namespace tensorglass::test {
namespace {

using live::Command;
using live::DebugDesk;

// What a hook does at each step, less the capture.
void Train(DebugDesk& desk, std::atomic<int64_t>& step, const std::stop_token& stop) {
  const DebugDesk::Seconds patience(0.01);
  while (!stop.stop_requested()) {
    if (!desk.BeginStep(++step, false)) continue;
    const DebugDesk::Cause cause = desk.EndStep();
    if (cause == DebugDesk::Cause::kNone) continue;
    while (!desk.WaitForCapturePath(patience)) continue;
    bool is_paused = desk.EnterPause(step, cause, "", {}, "");
    while (is_paused && !stop.stop_requested())
      is_paused = desk.WaitInPause(patience) != DebugDesk::News::kOver;
    desk.LeavePause();
  }
}

TEST(ConcurrentControl, AViewerStepsATrainerExactlyAndFreesItByLeaving) {
  const TemporaryFolder folder;
  live::Publisher publisher(folder.Path(), live::Publisher::Debugging::kYes);
  publisher.desk()->Start({}, true);
  std::atomic<int64_t> step = 0;
  const std::jthread trainer([&](const std::stop_token& stop) { Train(*publisher.desk(), step, stop); });

  const auto workers = [&] { return live::Workers().List({{".", folder.Path("plugins/tensorglass")}}); };
  const auto pauses_at = [&](int64_t expected) {
    return Eventually([&] {
      const std::vector<live::Worker> found = workers();
      return !found.empty() && live::IsPaused(found[0]) && found[0].state.debug->step == expected;
    });
  };
  ASSERT_TRUE(pauses_at(1));
  {
    live::DebugRemote remote(live::DebugRemote::Renewal::kInBackground);
    ASSERT_TRUE(remote.Ask(workers(), {.command = Command{Command::Action::kStep, 3}}));
    ASSERT_TRUE(pauses_at(4));
    ASSERT_TRUE(remote.Ask(workers(), {.command = Command{Command::Action::kRunTo, 1, 5000}}));
    ASSERT_TRUE(pauses_at(5000));
    EXPECT_EQ(step, 5000);
  }
  EXPECT_TRUE(Eventually([&] { return step > 5000; }));
}

}  // namespace
}  // namespace tensorglass::test
