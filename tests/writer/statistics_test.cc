#include "writer/statistics.h"

#include <cmath>
#include <numeric>

#include <gmock/gmock.h>

namespace tensorglass::test {
namespace {

using testing::ElementsAre;

TEST(CountIntoBuckets, TheTableAgreesWithASearchAtAndAroundEveryEdge) {
  std::vector<double> edges = {0};
  for (std::vector<double> side = {1e-12}; side.back() < 1e20; side.push_back(side.back() * 1.1))
    edges.insert(edges.end(), {side.back(), -side.back()});
  std::ranges::sort(edges);
  std::vector<double> values = {-0.0};
  for (size_t i = 1; i + 1 < edges.size(); ++i)
    values.insert(values.end(),
                  {std::nextafter(edges[i], -INFINITY), edges[i], std::nextafter(edges[i], INFINITY)});

  const HistogramCounts by_table = CountIntoBuckets(values, {});
  const HistogramCounts by_search = CountIntoBuckets(values, {edges});
  EXPECT_EQ(by_table.right_edges, edges);
  EXPECT_EQ(by_table.bucket_counts, by_search.bucket_counts);
}

TEST(CountIntoBuckets, ValuesPastTheDefaultEdgesAreCountedAndOthersThatAreNotFiniteAreNot) {
  const HistogramCounts counts = CountIntoBuckets(std::vector<double>{-1e30, 1, NAN, 1e30, INFINITY}, {});
  EXPECT_EQ(counts.count, 3);
  EXPECT_EQ(std::reduce(counts.bucket_counts.begin(), counts.bucket_counts.end()), 3);
  EXPECT_EQ(counts.right_edges.front(), -1e30);
  EXPECT_EQ(counts.right_edges.back(), 1e30);
}

TEST(CountIntoBuckets, TheLastBucketHoldsBothItsEdges) {
  const HistogramCounts counts = CountIntoBuckets(std::vector<int16_t>{-1, 0, 1, 2, 3}, {{0, 1, 2}});
  EXPECT_THAT(counts.right_edges, ElementsAre(0, 1, 2));
  EXPECT_THAT(counts.bucket_counts, ElementsAre(0, 1, 2));
}

TEST(NormOf, ReadsBfloat16AndDoesNotOverflowOnFloats) {
  const std::vector<uint16_t> three_and_four = {0x4040, 0x4080};
  EXPECT_EQ(NormOf({three_and_four.data(), DataType::kBfloat16, {2}}), 5);
  EXPECT_DOUBLE_EQ(NormOf(std::vector<float>(2500, 0x1p100F)), 50 * 0x1p100);
}

}  // namespace
}  // namespace tensorglass::test
