#include "model/device_name.h"

#include <gtest/gtest.h>

namespace tensorglass::test {
namespace {

TEST(DeviceName, OldAndPartialSpellingsGetOneForm) {
  for (const auto& [spelling, form] : {
           std::pair("/job:ps/replica:0/task:1/device:GPU:2", "/job:ps/replica:0/task:1/device:GPU:2"),
           std::pair("/job:localhost/replica:0/task:0/cpu:0", "/job:localhost/replica:0/task:0/device:CPU:0"),
           std::pair("/gpu:0/stream:all", "/device:GPU:0"),
           std::pair("/task:3/job:worker", "/job:worker/task:3"),
           std::pair("/device:GPU", "/device:GPU:*"),
           std::pair("/host:CPU", ""),
           std::pair("//::", ""),
       }) {
    EXPECT_EQ(DeviceName::Parse(spelling).ToString(), form) << spelling;
  }
}

TEST(DeviceName, ARequestAllowsWhatItLeavesOpen) {
  const DeviceName actual = DeviceName::Parse("/job:ps/replica:0/task:1/device:CPU:0");
  for (const char* request : {"", "/job:ps", "/cpu:0", "/device:CPU:*", "/job:ps/task:1"}) {
    EXPECT_TRUE(DeviceName::Parse(request).Allows(actual)) << request;
  }
  for (const char* request : {"/job:worker", "/cpu:1", "/gpu:0", "/job:ps/task:0"}) {
    EXPECT_FALSE(DeviceName::Parse(request).Allows(actual)) << request;
  }
}

}  // namespace
}  // namespace tensorglass::test
