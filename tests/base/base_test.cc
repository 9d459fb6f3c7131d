#include <algorithm>
#include <atomic>
#include <future>
#include <random>

#include <gtest/gtest.h>

#include "base/crc32c.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "support/events.h"

namespace tensorglass::test {
namespace {

TEST(Crc32c, MatchesThePublishedVector) { EXPECT_EQ(MaskedCrc32c("123456789"), 0xC78AB0E5U); }

TEST(Crc32c, InstructionAndLibraryAgreeWithTheDefinitionAtEveryLength) {
  std::mt19937 random(1);
  std::string data;
  for (int length = 0; length < 600; ++length, data += static_cast<char>(random())) {
    ASSERT_EQ(Crc32c(data), ReferenceCrc32c(data)) << length;
    ASSERT_EQ(crc_detail::LibraryCrc32c(data), ReferenceCrc32c(data)) << length;
  }
}

TEST(Text, EscapesOnlyBytesThatAreNotUtf8) {
  EXPECT_EQ(EscapeInvalidUtf8("损失/é/😀"), "损失/é/😀");
  EXPECT_EQ(EscapeInvalidUtf8("caf\xe9"), R"(caf\xe9)");
  EXPECT_EQ(EscapeInvalidUtf8("\xe6\x8d"), R"(\xe6\x8d)");
  EXPECT_EQ(EscapeInvalidUtf8("\xe0\x80\x80"), R"(\xe0\x80\x80)");
  EXPECT_EQ(EscapeInvalidUtf8("\xed\xa0\x80"), R"(\xed\xa0\x80)");
  EXPECT_EQ(EscapeInvalidUtf8("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)");
}

TEST(Text, ANameCannotCommandATerminal) {
  EXPECT_EQ(EscapeForTerminal("a\x1b[2J\n\xc2\x9b"), R"(a\x1b[2J\x0a\xc2\x9b)");
}

TEST(Text, NumbersInNamesCompareAsNumbers) {
  const std::vector<std::string> sorted = {
      "", "2", "10", "a", "a01", "a1", "a1.9", "a1.10", "a2", "a99999999999999999999999", "b"};
  for (size_t i = 0; i < sorted.size(); ++i) {
    for (size_t j = 0; j < sorted.size(); ++j)
      EXPECT_EQ(NaturalLess(sorted[i], sorted[j]), i < j) << i << " " << j;
  }
}

TEST(ThreadPool, NestedLoopsVisitEachIndexOnce) {
  std::vector<std::atomic<int>> visits(2500);
  ThreadPool pool(3);
  pool.ParallelFor(50, [&](size_t i) { pool.ParallelFor(50, [&](size_t j) { ++visits[50 * i + j]; }); });
  EXPECT_TRUE(std::ranges::all_of(visits, [](const auto& count) { return count == 1; }));
}

TEST(ThreadPool, AnIdleThreadHelpsWithALoop) {
  std::promise<void> second_began;
  const std::future<void> begun = second_began.get_future();
  ThreadPool pool(2);
  pool.ParallelFor(2, [&](size_t i) {
    if (i == 1) {
      second_began.set_value();
    } else {
      EXPECT_EQ(begun.wait_for(std::chrono::minutes(1)), std::future_status::ready);
    }
  });
}

TEST(ThreadPool, ALoopRethrowsItsBodysException) {
  ThreadPool pool(2);
  const auto body = [](size_t i) {
    if (i == 7) throw std::runtime_error("seven");
  };
  EXPECT_THROW(pool.ParallelFor(20, body), std::runtime_error);
}

}  // namespace
}  // namespace tensorglass::test
