#include "formats/placement_log.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/logs.h"

namespace tensorglass::test {
namespace {

constexpr std::string_view kDevice = "/job:localhost/replica:0/task:0/device:CPU:1";

TEST(PlacementLog, NoLineIsLostOrCutWhereOneReadEnds) {
  constexpr size_t kLines = 60'000;
  std::string log;
  for (size_t line = 0; line < kLines; ++line) log += fmt::format("layer/n{}: (Add): {}\n", line, kDevice);

  const std::vector<LoggedPlacement> placements = ReadPlacementLog(MemorySource(log)).value();
  ASSERT_EQ(placements.size(), kLines);
  for (size_t line = 0; line < kLines; ++line) {
    ASSERT_EQ(placements[line].node, fmt::format("layer/n{}", line));
    ASSERT_EQ(placements[line].device, kDevice);
  }
}

TEST(PlacementLog, ALineThatIsCutShortGivesNothing) {
  const std::string line = fmt::format("\x1b[0ma: (Const){}", kDevice);
  for (size_t size = 0; size < line.size(); ++size) {
    EXPECT_TRUE(ReadPlacementLog(MemorySource(line.substr(0, size))).value().empty()) << size;
  }
  EXPECT_EQ(ReadPlacementLog(MemorySource(line)).value().at(0).node, "a");
}

}  // namespace
}  // namespace tensorglass::test
