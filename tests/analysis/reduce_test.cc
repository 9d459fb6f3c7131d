#include "analysis/reduce.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include <gmock/gmock.h>

#include "analysis/sample.h"
#include "support/logs.h"

namespace tensorglass::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

std::vector<Point> WithValues(const std::vector<double>& values) {
  std::vector<Point> points;
  points.reserve(values.size());
  for (const double value : values)
    points.push_back({std::ssize(points), static_cast<double>(points.size()), value});
  return points;
}

std::vector<Point> Noise(size_t count, uint32_t seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::vector<double> values(count);
  for (double& value : values) value = normal(random);
  return WithValues(values);
}

ReducedLine Reduce(const std::vector<Point>& points, const Buckets& buckets, double smoothing = 0,
                   const Axis& axis = Axis::Step()) {
  return ReduceLine(PointersTo(MakeBlocks(points, 200)), axis, buckets, smoothing);
}

std::vector<int64_t> StepsIn(const ReducedLine& line) {
  std::vector<int64_t> steps;
  steps.reserve(line.rows.size());
  for (const Row& row : line.rows) steps.push_back(row.point.step);
  return steps;
}

// Straight from TensorBoard's definition.
std::vector<double> ReferenceSmoothing(const std::vector<Point>& points, double weight) {
  std::vector<double> smoothed;
  double average = 0;
  int count = 0;
  for (const Point& point : points) {
    if (std::isfinite(point.value)) average = average * weight + (1 - weight) * point.value;
    smoothed.push_back(std::isfinite(point.value) ? average / (1 - std::pow(weight, ++count)) : point.value);
  }
  return smoothed;
}

// For each bucket in the window: the range of the steps, of the values and of the smoothed values.
using Outline = std::map<size_t, std::array<std::optional<Interval>, 3>>;

Outline OutlineOf(const std::vector<Row>& rows, const Buckets& buckets) {
  Outline outline;
  for (const Row& row : rows) {
    const auto x = static_cast<double>(row.point.step);
    if (!buckets.window().Contains(x) || !std::isfinite(row.point.value)) continue;
    const std::array measures = {x, row.point.value, row.smoothed};
    auto& ranges = outline[buckets.Find(x, 0)];
    for (size_t i = 0; i < 3; ++i) ranges[i] = Hull(ranges[i], Interval{measures[i], measures[i]});
  }
  return outline;
}

void ExpectSameOutline(const Outline& actual, const Outline& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (const auto& [bucket, ranges] : expected) {
    for (size_t i = 0; i < 3; ++i) {
      ASSERT_NEAR(actual.at(bucket)[i]->low, ranges[i]->low, 1e-9) << bucket << " " << i;
      ASSERT_NEAR(actual.at(bucket)[i]->high, ranges[i]->high, 1e-9) << bucket << " " << i;
    }
  }
}

TEST(Reduce, EveryBucketKeepsItsEndsAndExtremesAtAnyZoom) {
  std::vector<Point> points = Noise(20'000, 1);
  for (const size_t at : {0, 5000, 5001, 19'999}) points[at].value = NAN;
  std::mt19937 random(2);
  for (int round = 0; round < 90; ++round) {
    SCOPED_TRACE(round);
    const double weight = std::array{0.0, 0.6, 0.999}[round % 3];
    const double from = 1 + static_cast<double>(random() % 15'000);
    const Buckets buckets({from, from + std::pow(10, static_cast<double>(random() % 45) / 10)},
                          1 + random() % 60, round % 2 == 0);
    const std::vector<double> smoothed = ReferenceSmoothing(points, weight);
    std::vector<Row> all;
    all.reserve(points.size());
    for (size_t i = 0; i < points.size(); ++i) all.push_back({i, points[i], smoothed[i]});

    const ReducedLine line = Reduce(points, buckets, weight);
    ExpectSameOutline(OutlineOf(line.rows, buckets), OutlineOf(all, buckets));
    EXPECT_LE(line.rows.size(), 10 * buckets.columns() + 34);
    for (const Row& row : line.rows) ASSERT_EQ(row.point, points[row.index]);
    EXPECT_TRUE(std::ranges::is_sorted(StepsIn(line)));
    const Row& entry = line.rows.front();
    EXPECT_THAT(entry.smoothed, testing::NanSensitiveDoubleNear(smoothed[entry.index], 1e-9));
  }
}

TEST(Reduce, ANarrowWindowHasEveryPointAndOneNeighbourEachSide) {
  const std::vector<Point> points = Noise(1000, 1);
  const ReducedLine line = Reduce(points, {{398.5, 402}, 100, false});
  EXPECT_TRUE(line.exact);
  EXPECT_EQ(StepsIn(line), Range(398, 403));
  EXPECT_THAT(StepsIn(Reduce(points, {{399.2, 399.4}, 100, false})), ElementsAre(399, 400));
  EXPECT_THAT(StepsIn(Reduce(points, {{2000, 3000}, 100, false})), ElementsAre());
}

TEST(Reduce, TenPointsAtOneStepAllShow) {
  std::vector<Point> points = Noise(10, 1);
  for (Point& point : points) point.step = 0;
  EXPECT_EQ(Reduce(points, {{0, 0}, 1, false}).rows.size(), 10);
}

TEST(Reduce, OneOfEachNonFiniteValueSurvives) {
  std::vector<Point> points = Noise(5000, 1);
  points[1000].value = NAN;
  points[2000].value = HUGE_VAL;
  points[3000].value = -HUGE_VAL;
  EXPECT_THAT(StepsIn(Reduce(points, {{0, 4999}, 1, false}, 0.9)), testing::IsSupersetOf({1000, 2000, 3000}));
}

TEST(Reduce, TheLastPointIsKeptEvenIfItIsNotTheFirstNan) {
  std::vector<Point> points = Noise(5000, 1);
  points[4000].value = points[4999].value = NAN;
  EXPECT_EQ(StepsIn(Reduce(points, {{0, 4999}, 1, false})).back(), 4999);
}

TEST(Reduce, SmoothsAsTensorBoardDoesAndPassesOverNan) {
  const std::vector<Row> rows = Reduce(WithValues({1, NAN, 2, HUGE_VAL, 3}), {{0, 4}, 10, false}, 0.6).rows;
  EXPECT_DOUBLE_EQ(rows[0].smoothed, 1);
  EXPECT_TRUE(std::isnan(rows[1].smoothed));
  EXPECT_DOUBLE_EQ(rows[2].smoothed, 1.625);
  EXPECT_NEAR(rows[4].smoothed, 2.32653, 1e-5);
}

TEST(Reduce, AConstantLineStaysExactlyFlat) {
  const std::vector<Row> rows = Reduce(WithValues(std::vector(500, 1e-4)), {{0, 499}, 300, false}, 0.9).rows;
  EXPECT_THAT(rows,
              testing::AllOf(testing::SizeIs(500), testing::Each(testing::Field(&Row::smoothed, 1e-4))));
}

TEST(Reduce, TheLineBreaksWhereTheStepGoesBackOnEveryAxis) {
  std::vector<Point> points = Noise(400, 1);
  for (Point& point : points) point.step %= 100;
  for (const Axis& axis : {Axis::Step(), Axis::SecondsSince(0)}) {
    std::vector<uint64_t> breaks;
    for (const Row& row : Reduce(points, {{0, 400}, 20, false}, 0, axis).rows) {
      if (row.breaks) breaks.push_back(row.index);
    }
    EXPECT_THAT(breaks, ElementsAre(100, 200, 300));
  }
}

TEST(Reduce, ALineThatKeepsTurningBackBecomesABoundedEnvelope) {
  std::vector<Point> points = Noise(30'000, 1);
  std::vector<Row> all;
  for (Point& point : points) {
    point.step = point.step * 7919 % 1000;
    all.push_back({0, point, point.value});
  }
  const Buckets buckets({100, 900}, 50, false);
  const ReducedLine line = Reduce(points, buckets);
  EXPECT_LE(line.rows.size(), 4 * 50);
  EXPECT_TRUE(std::ranges::is_sorted(StepsIn(line)));
  const Outline outline = OutlineOf(line.rows, buckets);
  for (const auto& [bucket, ranges] : OutlineOf(all, buckets))
    EXPECT_EQ(outline.at(bucket)[1]->high, ranges[1]->high);
}

TEST(Reduce, PointsWithoutAWallTimeAreLeftOffTimeAxes) {
  std::vector<Point> points = Noise(4, 1);
  points[1].wall_time = NAN;
  EXPECT_THAT(StepsIn(Reduce(points, {{0, 3}, 10, false}, 0, Axis::SecondsSince(0))), ElementsAre(0, 2, 3));
}

TEST(Axis, ALogarithmicExtentStartsAtTheFirstPositiveX) {
  const std::vector<Block> blocks =
      MakeBlocks(std::vector<Point>{{-1, 0, 0}, {0, 0, 0}, {7, 0, 0}, {9, 0, 0}});
  EXPECT_EQ(Axis::Step().Extent(PointersTo(blocks), true)->low, 7);
  EXPECT_EQ(Axis::Step().Extent(PointersTo(blocks), false)->low, -1);
}

TEST(Sample, StaysWithinItsLimitAndKeepsEndsAndExtremes) {
  std::vector<Point> points = Noise(10'000, 1);
  points[4321].value = 1000;
  points[8765].value = -900;
  for (const bool with_nan : {false, true}) {
    if (with_nan) points[77].value = NAN;
    const std::vector<Block> blocks = MakeBlocks(points, 100);
    for (const uint64_t limit : {1, 2, 3, 4, 5, 6, 11, 1000, 9999, 10'000}) {
      const std::vector<Point> sample = SamplePoints(PointersTo(blocks), limit);
      EXPECT_LE(sample.size(), limit);
      EXPECT_TRUE(std::ranges::is_sorted(sample, {}, &Point::step));
      const std::vector<size_t> by_priority = {9999, 0, 4321, 8765, 77};
      for (size_t i = 0; i < std::min<uint64_t>(limit, with_nan ? 5 : 4); ++i) {
        EXPECT_THAT(sample, Contains(points[by_priority[i]])) << limit;
      }
    }
  }
}

}  // namespace
}  // namespace tensorglass::test
