#include "writer/write_queue.h"

#include <atomic>
#include <thread>

#include <gmock/gmock.h>

#include "support/logs.h"

namespace tensorglass::test {
namespace {

using std::chrono::milliseconds;

// A disk that a test can fill up or stop.
struct FakeDisk {
  std::mutex mutex;
  std::string bytes;
  std::vector<std::string> troubles;
  std::atomic<size_t> space = SIZE_MAX;
  std::atomic<bool> is_hung = false;

  std::string Contents() {
    const std::scoped_lock lock(mutex);
    return bytes;
  }
};

std::shared_ptr<WriteQueue> QueueFor(const std::shared_ptr<FakeDisk>& disk, WriteQueue::Limits limits) {
  const auto write = [disk](std::string_view& bytes, bool /*at_boundary*/) -> IoResult<void> {
    disk->is_hung.wait(true);
    const std::scoped_lock lock(disk->mutex);
    const size_t taken = std::min(bytes.size(), disk->space - disk->bytes.size());
    disk->bytes += bytes.substr(0, taken);
    bytes.remove_prefix(taken);
    if (bytes.empty()) return {};
    return tl::make_unexpected(std::make_error_code(std::errc::no_space_on_device));
  };
  return std::make_shared<WriteQueue>(WriteQueue::Sink{write, [] {}}, limits,
                                      [disk](const std::string& cause) {
                                        const std::scoped_lock lock(disk->mutex);
                                        disk->troubles.push_back(cause);
                                      });
}

TEST(WriteQueue, WritesWithoutBeingFlushed) {
  const auto disk = std::make_shared<FakeDisk>();
  const auto queue = QueueFor(disk, {100});
  queue->Append("abc");
  EXPECT_TRUE(Eventually([&] { return disk->Contents() == "abc"; }));
  queue->Close();
}

TEST(WriteQueue, AFullQueueWaitsForAWorkingDiskAndLosesNothing) {
  const auto disk = std::make_shared<FakeDisk>();
  const auto queue = QueueFor(disk, {16});
  std::string expected;
  for (int i = 0; i < 500; ++i) {
    const std::string record = std::to_string(i) + std::string(i % 40, '.');
    queue->Append(record);
    expected += record;
  }
  EXPECT_TRUE(queue->Close());
  EXPECT_EQ(disk->Contents(), expected);
}

TEST(WriteQueue, AFullDiskKeepsWhatFitsTheQueueAndFinishesTheCutRecord) {
  const auto disk = std::make_shared<FakeDisk>();
  disk->space = 2;
  const auto queue = QueueFor(disk, {.capacity = 8, .retry = milliseconds(5)});
  for (const char* record : {"aaaa", "bbbb", "cccc", "dddd"}) queue->Append(record);
  EXPECT_FALSE(queue->Flush());
  EXPECT_EQ(disk->Contents(), "aa");

  disk->space = SIZE_MAX;
  EXPECT_TRUE(Eventually([&] { return disk->Contents() == "aaaabbbb"; }));
  EXPECT_TRUE(queue->Close());
  EXPECT_THAT(disk->troubles, testing::Contains("No space left on device"));
}

TEST(WriteQueue, SmallRecordsStillFitWhenLargeOnesNoLongerDo) {
  const auto disk = std::make_shared<FakeDisk>();
  disk->space = 0;
  const auto queue = QueueFor(disk, {16000});
  const std::string image(2000, 'i');
  for (int i = 0; i < 20; ++i) queue->Append(image);
  queue->Append("scalar");
  disk->space = SIZE_MAX;
  EXPECT_TRUE(queue->Close());
  EXPECT_EQ(disk->Contents(), std::string(14000, 'i') + "scalar");
}

TEST(WriteQueue, ClosingOnAFullDiskDoesNotStrandAThreadThatFlushes) {
  const auto disk = std::make_shared<FakeDisk>();
  disk->space = 0;
  const auto queue = QueueFor(disk, {100});
  queue->Append("abc");
  const auto repeat = [&](bool (WriteQueue::*call)()) {
    for (int i = 0; i < 2000; ++i) EXPECT_FALSE((*queue.*call)());
  };
  {
    const std::jthread closer(repeat, &WriteQueue::Close);
    repeat(&WriteQueue::Flush);
  }
  queue->Close();
  const std::scoped_lock lock(disk->mutex);
  EXPECT_THAT(disk->troubles, testing::Not(testing::Contains(testing::HasSubstr("not answered"))));
}

TEST(WriteQueue, ADiskThatHangsHoldsNobodyForEver) {
  const auto disk = std::make_shared<FakeDisk>();
  disk->is_hung = true;
  const auto queue = QueueFor(disk, {.capacity = 4, .patience = milliseconds(20)});
  for (int i = 0; i < 10000; ++i) queue->Append("ab");
  EXPECT_FALSE(queue->Flush());
  EXPECT_THAT(disk->troubles, testing::ElementsAre(testing::HasSubstr("has not answered")));

  disk->is_hung = false;
  disk->is_hung.notify_all();
  EXPECT_TRUE(Eventually([&] { return queue->Close(); }));
  EXPECT_EQ(disk->Contents(), "abab");
}

}  // namespace
}  // namespace tensorglass::test
