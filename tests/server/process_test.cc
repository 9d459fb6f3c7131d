#include "storage/process.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include <gtest/gtest.h>

namespace tensorglass::test {
namespace {

using namespace std::chrono_literals;

class ProcessTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = "sleep";
    std::string seconds = "600";
    const std::array<char*, 3> words = {name.data(), seconds.data(), nullptr};
    pid_t pid = 0;
    ASSERT_EQ(posix_spawnp(&pid, words[0], nullptr, nullptr, words.data(), environ), 0);
    child = IdentifyProcess(pid).value();
  }

  // The first fatal signal that it was sent, with SIGUSR1 as the last.
  int EndingSignal() const {
    int status = 0;
    kill(child.pid, SIGUSR1);
    waitpid(child.pid, &status, 0);
    return WTERMSIG(status);
  }

  ProcessIdentity child;
};

TEST_F(ProcessTest, HasEndedEvenBeforeItsParentHasNoticed) {
  EXPECT_EQ(StateOf(child), ProcessState::kRunning);
  EXPECT_TRUE(EndProcess(child, 30s));
  EXPECT_EQ(StateOf(child), ProcessState::kEnded);
  EXPECT_EQ(EndingSignal(), SIGTERM);
}

TEST_F(ProcessTest, AnotherWithTheSamePidIsNeverSignalled) {
  const auto expect_spared = [](const ProcessIdentity& recorded, ProcessState state) {
    EXPECT_EQ(StateOf(recorded), state);
    EXPECT_TRUE(EndProcess(recorded, 30s));
  };
  ProcessIdentity earlier = child;
  --earlier.start_ticks;
  expect_spared(earlier, ProcessState::kEnded);

  ProcessIdentity contained = child;
  ++contained.pid_namespace;
  expect_spared(contained, ProcessState::kOutOfSight);

  ProcessIdentity other_boot = child;
  other_boot.boot_id = "another";
  expect_spared(other_boot, ProcessState::kEnded);

  ProcessIdentity other_host = other_boot;
  other_host.host += '2';
  expect_spared(other_host, ProcessState::kOutOfSight);

  ProcessIdentity namesake_host = other_boot;
  namesake_host.machine_id = "another";
  expect_spared(namesake_host, ProcessState::kOutOfSight);

  EXPECT_EQ(EndingSignal(), SIGUSR1);
}

}  // namespace
}  // namespace tensorglass::test
