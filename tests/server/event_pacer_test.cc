#include "server/transport/event_pacer.h"

#include <utility>

#include <gtest/gtest.h>

namespace tensorglass::transport {
namespace {

using namespace std::chrono_literals;

struct Page : EventPacer::Stream {
  using Stream::Stream;

  bool Tell() override { return std::exchange(is_behind, false); }
  void Beat() override {}

  bool is_behind = true;
};

// The clock is the test's own.
class EventPacerTest : public testing::Test {
 protected:
  void BeginHandlers(int count) {
    for (int i = 0; i < count; ++i) pacer.BeginHandler();
  }

  // Returns when the pacer wants to be called next.
  EventPacer::Clock::time_point GiveFirstTurn() {
    pacer.NoteChange();
    return pacer.Advance(start).value_or(start);
  }

  Traffic traffic;
  EventPacer pacer{traffic};
  const EventPacer::Clock::time_point start{1h};
};

TEST_F(EventPacerTest, PagesTakeTurnsWithAGapBetweenThem) {
  const Page second(pacer);
  const Page first(pacer);
  const auto next = GiveFirstTurn();
  EXPECT_FALSE(first.is_behind);
  ASSERT_GT(next, start);
  pacer.Advance(next - 1ns);
  EXPECT_TRUE(second.is_behind);
  pacer.Advance(next);
  EXPECT_FALSE(second.is_behind);
}

TEST_F(EventPacerTest, TheNextPageWaitsUntilTheHandlersHaveCaughtUp) {
  const Page second(pacer);
  const Page first(pacer);
  const auto next = GiveFirstTurn();
  BeginHandlers(8);
  const auto retry = pacer.Advance(next).value_or(next);
  EXPECT_TRUE(second.is_behind);
  pacer.EndHandler(0ns);
  pacer.Advance(retry);
  EXPECT_FALSE(second.is_behind);
}

TEST_F(EventPacerTest, HandlersThatNeverCatchUpDoNotStopTheTurns) {
  const Page second(pacer);
  const Page first(pacer);
  GiveFirstTurn();
  BeginHandlers(100);
  pacer.Advance(start + 99ms);
  EXPECT_TRUE(second.is_behind);
  pacer.Advance(start + 100ms);
  EXPECT_FALSE(second.is_behind);
}

TEST_F(EventPacerTest, ALonePageIsNotHeldBackByItsOwnRequests) {
  Page page(pacer);
  const auto next = GiveFirstTurn();
  BeginHandlers(100);
  page.is_behind = true;
  pacer.Advance(next);
  EXPECT_FALSE(page.is_behind);
}

}  // namespace
}  // namespace tensorglass::transport
