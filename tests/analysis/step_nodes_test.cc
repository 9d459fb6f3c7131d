#include "analysis/graph/step_nodes.h"

#include <gmock/gmock.h>

namespace tensorglass {
namespace {

using ::testing::ElementsAre;

TensorRange AllOf(const DumpIndex& index) { return {0, static_cast<TensorId>(index.tensors.size())}; }

TEST(StepNodes, TheOutputsOfOneExecutionShareANodeThoughOthersComeBetween) {
  const DumpIndex index{.ops = {{"split", "Split"}, {"relu", "Relu"}},
                        .tensors = {{0, 1}, {1, 0}, {0, 0}, {0, 0}, {0, 1}}};
  const StepNodes nodes = GroupIntoNodes(index, AllOf(index));
  EXPECT_THAT(nodes.node_of, ElementsAre(0, 1, 0, 2, 2));
  EXPECT_THAT(nodes.executions, ElementsAre(0, 1, 3));
}

TEST(StepNodes, ALoopOfAMillionTensorsIsDrawnWhole) {
  DumpIndex index{.ops = {{"while/mul", "Mul"}, {"while/add", "Add"}}};
  for (uint32_t id = 0; id < 1'000'000; ++id) index.tensors.push_back({.op = id % 2});
  const TensorRange range = ChooseDrawnRange(index, {.end = 1'000'000}, 0);
  EXPECT_EQ(range.size(), 1'000'000U);
  EXPECT_THAT(GroupIntoNodes(index, range).runs, ElementsAre(500'000, 500'000));
}

TEST(StepNodes, AStretchOfAHugeStepHoldsTheTensorAndItsNeighbours) {
  constexpr TensorId kBegin = 7;
  constexpr TensorId kEnd = 130'001;
  DumpIndex index;
  for (uint32_t id = 0; id < kEnd; ++id) {
    index.ops.push_back({.name = std::to_string(id)});
    index.tensors.push_back({.op = id});
  }
  for (const TensorId around : {kBegin, 37'506U, 50'007U, 100'000U, kEnd - 1}) {
    const TensorRange range = ChooseDrawnRange(index, {.begin = kBegin, .end = kEnd}, around);
    EXPECT_EQ(range.size(), kMostStepNodes);
    EXPECT_GE(range.begin, kBegin);
    EXPECT_LE(range.end, kEnd);
    EXPECT_TRUE(range.Holds(std::max(around, kBegin + 1000) - 1000)) << around;
    EXPECT_TRUE(range.Holds(std::min(around + 1000, kEnd - 1))) << around;
  }
}

TEST(StepNodes, OnlyABackwardOpThatWouldLieAmongTheForwardPassGetsAScope) {
  const DumpedOp forward{.name = "fc/linear", .pass = Pass::kForward};
  const DumpedOp among{.name = "fc/AddmmBackward0", .pass = Pass::kBackward};
  const DumpedOp apart{.name = "gradients/fc/grad", .pass = Pass::kBackward};
  EXPECT_THAT(NameNodes(std::vector{&forward, &among, &apart, &forward}),
              ElementsAre("fc/linear #1", "backward/fc/AddmmBackward0", "gradients/fc/grad", "fc/linear #2"));
}

}  // namespace
}  // namespace tensorglass
