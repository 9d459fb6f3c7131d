#include "model/trace.h"

#include <random>

#include <gmock/gmock.h>

#include "analysis/profile/profile.h"
#include "support/traces.h"

namespace tensorglass {
namespace {

using test::AddTrack;
using test::GivenSlice;
using ::testing::ElementsAre;

Trace Finished(const std::vector<GivenSlice>& slices) {
  Trace trace;
  AddTrack(trace, slices);
  FinishTrace(trace);
  return trace;
}

Trace RandomTrace(int count, Nanos longest) {
  std::mt19937 random(7);
  std::vector<GivenSlice> slices;
  for (int i = 0; i < count; ++i) {
    const auto start = static_cast<Nanos>(random() % 100'000);
    slices.push_back({start, start + static_cast<Nanos>(random() % longest)});
  }
  return Finished(slices);
}

TEST(Trace, SlicesNestByContainmentAndAPartialOverlapIsNoKin) {
  const Trace trace = Finished({{40, 70}, {10, 20}, {0, 100}, {30, 50}, {100, 110}, {42, 45}});
  const SliceColumns& slices = trace.tracks[0].slices;
  EXPECT_THAT(slices.start, ElementsAre(0, 10, 30, 40, 42, 100));
  EXPECT_THAT(slices.parent, ElementsAre(kNoSlice, 0, 0, 0, 3, kNoSlice));
  EXPECT_THAT(slices.row, ElementsAre(0, 1, 1, 2, 3, 0));
  EXPECT_THAT(profile::SelfTimes(trace, trace.tracks[0]), ElementsAre(50, 10, 20, 27, 3, 10));
}

TEST(Trace, OverheadIsNeitherTakenOffNorPartOfTheExtent) {
  const Trace trace = Finished({{-50, 500, "span", SliceKind::kOverhead},
                                {0, 100},
                                {10, 60, "flush", SliceKind::kOverhead},
                                {20, 30}});
  EXPECT_EQ(profile::SelfTimes(trace, trace.tracks[0])[1], 90);
  EXPECT_EQ(std::pair(trace.start, trace.end), std::pair(Nanos{0}, Nanos{100}));
}

TEST(Trace, NoRowHasAnOverlapAndChildrenLieBelowTheirParents) {
  const Trace trace = RandomTrace(3000, 5000);
  const SliceColumns& slices = trace.tracks[0].slices;
  size_t drawn = 0;
  for (const SliceRow& row : slices.rows) {
    drawn += row.slices.size();
    for (size_t i = 1; i < row.slices.size(); ++i) {
      ASSERT_LE(slices.End(row.slices[i - 1]), slices.start[row.slices[i]]);
    }
  }
  EXPECT_EQ(drawn, slices.size());
  for (uint32_t slice = 0; slice < slices.size(); ++slice) {
    ASSERT_TRUE(slices.parent[slice] == kNoSlice || slices.row[slices.parent[slice]] < slices.row[slice]);
  }
}

TEST(Trace, AFlowSearchesOnlySoManyEnclosingSlices) {
  const auto bound_flows = [](Nanos depth) {
    std::vector<GivenSlice> nested = {{0, 100'000}};
    for (Nanos level = 1; level <= depth; ++level) nested.push_back({level, 20'000 - level});
    Trace trace;
    AddTrack(trace, {{0, 10}});
    AddTrack(trace, nested);
    trace.flows = {{.from_time = 5, .to_time = 50'000, .from = {0}, .to = {1}}};
    FinishTrace(trace);
    return trace.flows.size();
  };
  EXPECT_EQ(bound_flows(4095), 1);
  EXPECT_EQ(bound_flows(4096), 0);
}

TEST(Trace, FlowsBindToTheirSlices) {
  Trace trace;
  AddTrack(trace, {{10, 20}, {0, 10}});
  AddTrack(trace, {{30, 60}, {35, 40}});
  trace.flows = {{.from_time = 10, .to_time = 36, .from = {0}, .to = {1}, .kind = FlowKind::kTensor},
                 {.from_time = 10, .to_time = 25, .from = {0}, .to = {1}, .kind = FlowKind::kLaunch},
                 {.from_time = 12, .to_time = 61, .from = {0}, .to = {1}},
                 {.from_time = 15, .to_time = 50, .from = {0, 0}, .to = {1}}};
  FinishTrace(trace);
  std::vector<std::pair<uint32_t, uint32_t>> ends;
  ends.reserve(trace.flows.size());
  for (const Flow& flow : trace.flows) ends.emplace_back(flow.from.index, flow.to.index);
  EXPECT_THAT(ends, ElementsAre(std::pair(0U, 1U), std::pair(1U, 0U), std::pair(1U, 0U)));
}

}  // namespace
}  // namespace tensorglass
