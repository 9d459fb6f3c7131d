#include "base/recent_cache.h"

#include <atomic>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

namespace tensorglass::test {
namespace {

class RecentCacheTest : public testing::Test {
 protected:
  // Each computation gives a new number.
  int Get(const std::string& key) {
    return **cache.Get(key, [this]() -> Result<int> { return ++computations; });
  }

  RecentCache<int> cache{2};
  std::atomic<int> computations = 0;
};

TEST_F(RecentCacheTest, ForgetsWhatWasUsedLongestAgo) {
  const int a = Get("a");
  const int b = Get("b");
  Get("a");
  Get("c");
  EXPECT_EQ(Get("a"), a);
  EXPECT_NE(Get("b"), b);
}

TEST_F(RecentCacheTest, TriesAgainAfterAFailure) {
  EXPECT_EQ(cache.Get("a", []() -> Result<int> { return Failure("no disk"); }).error(), "no disk");
  EXPECT_EQ(Get("a"), 1);
}

TEST_F(RecentCacheTest, ConcurrentCallersShareOneComputation) {
  std::vector<std::jthread> callers(8);
  for (std::jthread& caller : callers) caller = std::jthread([this] { EXPECT_EQ(Get("a"), 1); });
  callers.clear();
  EXPECT_EQ(computations, 1);
}

}  // namespace
}  // namespace tensorglass::test
