#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "analysis/lines.h"
#include "support/events.h"
#include "support/logs.h"

namespace tensorglass::test {
namespace {

using testing::UnorderedElementsAre;

// Each line of `x` as its steps; superseded ones in brackets, `^` at a restart that supersedes, `+` at
// another.
std::vector<std::string> DescribeLines(const std::vector<std::string>& files) {
  const TemporaryFolder folder;
  // Named 9, 10, 11, ..., which sort differently as text.
  for (size_t i = 0; i < files.size(); ++i) folder.Write(fmt::format("e.tfevents.{}", 9 + i), files[i]);
  Store store;
  LoadInto(store, folder.Roots());
  const Series series(store.FindRun("."), store.tags().Find("x").value());
  std::vector<std::string> lines;
  for (const Line& line : LinesOf(series)) {
    std::vector<std::string> steps;
    for (const Point& point : PointsOf(line.blocks)) {
      const auto restart = std::ranges::find(line.restarts, point, &Restart::point);
      const std::string mark = restart != line.restarts.end() && restart->supersedes ? "^" : "+";
      steps.push_back(fmt::format("{}{}", restart != line.restarts.end() ? mark : "", point.step));
    }
    const std::string text = fmt::format("{}", fmt::join(steps, " "));
    lines.push_back(line.superseded ? "[" + text + "]" : text);
  }
  return lines;
}

TEST(Restarts, ALaterFileSupersedesFromItsFirstStep) {
  EXPECT_THAT(DescribeLines({Steps(0, 9, 100), Steps(5, 7, 200)}),
              UnorderedElementsAre("0 1 2 3 4 ^5 6 7", "[5 6 7 8 9]"));
}

TEST(Restarts, GoingOnInANewFileSupersedesNothing) {
  EXPECT_THAT(DescribeLines({Steps(0, 1, 100), Steps(2, 3, 200)}), UnorderedElementsAre("0 1 +2 3"));
}

TEST(Restarts, TheVersionRecordsRoundedTimeIsNoOverlap) {
  EXPECT_THAT(
      DescribeLines({VersionRecord(100) + Steps(0, 2, 100.3), VersionRecord(102) + Steps(1, 1, 102.6)}),
      UnorderedElementsAre("0 ^1", "[1 2]"));
}

TEST(Restarts, TimeDecidesAndNamesOnlyBreakTies) {
  EXPECT_THAT(DescribeLines({Steps(1, 1, 200), Steps(0, 2, 100)}), UnorderedElementsAre("0 ^1", "[1 2]"));
  EXPECT_THAT(DescribeLines({ScalarRecord(5, 0, 0) + ScalarRecord(5, 2, 0), ScalarRecord(5, 1, 0)}),
              UnorderedElementsAre("0 ^1", "[2]"));
}

TEST(Restarts, OverlappingFilesAreConcurrentWriters) {
  EXPECT_THAT(DescribeLines({Steps(0, 3, 100), Steps(0, 2, 101.5)}),
              UnorderedElementsAre("0 1 2 3", "0 1 2"));
  EXPECT_THAT(DescribeLines({Steps(0, 3, 100), StartRecord(101, 0) + Steps(0, 2, 101.5)}),
              UnorderedElementsAre("0 1 2 3", "0 1 2"));
}

TEST(Restarts, WithoutAMarkerOnlyTheSameSeriesIsSuperseded) {
  EXPECT_THAT(DescribeLines({Steps(0, 3, 100), ScalarRecord(200, 0, 0, "y")}),
              UnorderedElementsAre("0 1 2 3"));
}

TEST(Restarts, AMarkerSupersedesEverySeriesOfEndedFiles) {
  EXPECT_THAT(DescribeLines({Steps(0, 3, 100), StartRecord(200, 2)}), UnorderedElementsAre("0 1", "[2 3]"));
}

TEST(Restarts, AMarkerOverrulesTheFirstStepOfItsFile) {
  EXPECT_THAT(DescribeLines({Steps(0, 3, 100), StartRecord(200, 3) + Steps(1, 1, 201)}),
              UnorderedElementsAre("0 1 2 ^1", "[3]"));
}

TEST(Restarts, MarkersInOneFileSupersedeOnlyWhatCameBefore) {
  const std::string file = StartRecord(99, 0) + Steps(0, 4, 100) + StartRecord(110, 3) + Steps(3, 6, 111) +
                           StartRecord(120, 5) + Steps(5, 5, 121);
  EXPECT_THAT(DescribeLines({file}), UnorderedElementsAre("0 1 2 ^3 4 ^5", "[3 4]", "[5 6]"));
}

TEST(Restarts, TheLowestOfSeveralRestartsWins) {
  EXPECT_THAT(DescribeLines({Steps(0, 4, 100), Steps(3, 4, 200), Steps(1, 1, 300)}),
              UnorderedElementsAre("0 ^1", "[1 2 3 4]", "[3 4]"));
}

TEST(Restarts, RepeatedAndBackwardStepsInOneFileAllStand) {
  EXPECT_THAT(DescribeLines({Steps(0, 2, 100) + Steps(2, 2, 90) + Steps(1, 2, 80)}),
              UnorderedElementsAre("0 1 2 2 1 2"));
}

TEST(Restarts, UnorderedStepsAreJudgedOneByOne) {
  EXPECT_THAT(DescribeLines({Steps(0, 2, 100) + Steps(0, 2, 110), Steps(2, 2, 200)}),
              UnorderedElementsAre("0 1 0 1 ^2", "[2 2]"));
}

TEST(Restarts, AWallTimeOfNanDoesNotUpsetTheOrder) {
  EXPECT_THAT(
      DescribeLines({Steps(0, 1, 100) + ScalarRecord(NAN, 2, 0), ScalarRecord(NAN, 1, 0) + Steps(2, 2, 200)}),
      UnorderedElementsAre("0 ^1 2", "[1 2]"));
}

}  // namespace
}  // namespace tensorglass::test
