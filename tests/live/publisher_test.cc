#include "live/publisher.h"

#include <set>
#include <thread>

#include <gmock/gmock.h>

#include "base/bytes.h"
#include "live/frame.h"
#include "live/leases.h"
#include "support/logs.h"
#include "tensorglass/summary_writer.h"

namespace tensorglass::test {
namespace {

std::optional<live::Worker> WorkerIn(const TemporaryFolder& folder) {
  return live::Workers().Find({{".", folder.Path("plugins/tensorglass")}}, ".", "main");
}

TEST(Publisher, TheWritersArraysReachAViewerWholeWhileTheyChange) {
  const TemporaryFolder folder;
  SummaryWriter writer(folder.Path());
  std::jthread trainer([&](const std::stop_token& stop) {
    for (int64_t step = 0; !stop.stop_requested(); ++step) {
      const std::vector<int64_t> values(5000, step);
      writer.Publish({{"t", values}}, step);
    }
  });
  ASSERT_TRUE(Eventually([&] { return WorkerIn(folder).has_value(); }));

  const live::Leases leases;
  const live::ViewerRequest request{.frames_per_second = 30,
                                    .views = {{.name = "t", .most_rows = 8, .most_columns = 8}}};
  std::string after;
  int frames = 0;
  ASSERT_TRUE(Eventually([&] {
    const std::optional<std::string> bytes =
        leases.Exchange(*WorkerIn(folder), "viewer01", request, after).value();
    if (!bytes) return false;
    const live::DecodedFrame frame = live::DecodeFrame(*bytes).value();
    after = frame.id;
    const live::DecodedTile& tile = frame.tiles.at(0);
    if (!tile.problem.empty()) return false;
    EXPECT_EQ(Load<double>(tile.cells.data()), tile.step);
    return ++frames == 5;
  }));

  trainer = {};
  writer.Close();
  EXPECT_EQ(WorkerIn(folder)->health, live::Health::kFinished);
}

TEST(Publisher, AFrameThatCostsMuchPutsTheNextOneOff) {
  const TemporaryFolder folder;
  live::Publisher publisher(folder.Path());
  publisher.Declare({.name = "t"});
  ASSERT_TRUE(Eventually([&] { return WorkerIn(folder).has_value(); }));
  const live::Leases leases;
  const auto ask = [&](std::string_view after) {
    return leases
        .Exchange(*WorkerIn(folder), "viewer01", {.frames_per_second = 30, .views = {{.name = "t"}}}, after)
        .value();
  };
  // The first fetch is forgiven.
  for (const int64_t step : {1, 2}) {
    std::shared_ptr<live::Capture> capture;
    ASSERT_TRUE(Eventually([&] {
      ask("");
      return (capture = publisher.BeginFrame(step)) != nullptr;
    }));
    capture->Put("t", {1}, "uint8", 4, "x");
    publisher.EndFrame(capture, 3600);
  }
  ASSERT_TRUE(Eventually([&] {
    const std::optional<std::string> bytes = ask("");
    return bytes && live::DecodeFrame(*bytes)->tiles.at(0).step == 2;
  }));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));  // Three periods of the rate asked for.
  EXPECT_EQ(publisher.BeginFrame(3), nullptr);
}

TEST(DrawTile, EveryLayoutShowsEachValueOfItsSliceOnce) {
  const std::vector<live::Shape> shapes = {
      {},        {1},          {77},         {5, 1},       {1, 70},         {4, 6},
      {3, 4, 5}, {3, 3, 2, 5}, {5, 2, 3, 3}, {2, 6, 6, 5}, {2, 3, 4, 3, 5}, {2, 1, 2, 1, 3, 4}};
  for (const live::Shape& shape : shapes) {
    const size_t count = live::CountValues(shape).value();
    const auto values = std::make_shared<std::vector<float>>(count);
    for (size_t i = 0; i < count; ++i) (*values)[i] = static_cast<float>(i + 1);
    for (size_t variant = 0; variant < live::kSourceNames.size() * live::kChannelsNames.size(); ++variant) {
      const live::TensorInfo info{"t", static_cast<live::Source>(variant / 3), shape, "",
                                  static_cast<live::Channels>(variant % 3)};
      const live::Snapshot snapshot{
          info, 1, 0, count, {values, reinterpret_cast<const char*>(values->data())}};
      const live::Tile tile = live::DrawTile({.slice = {99, 99, 99, 99}}, {&snapshot, 1});
      std::multiset<float> shown;
      for (size_t at = 0; at < tile.cells.size(); at += sizeof(float))
        shown.insert(Load<float>(&tile.cells[at]));
      shown.erase(0);  // Padding.
      EXPECT_EQ(shown.size(), count / live::ProductOf(shape, tile.layout.slice_axes)) << variant;
      EXPECT_EQ(std::ranges::adjacent_find(shown), shown.end());
      EXPECT_EQ(*shown.rbegin(), count);
    }
  }
}

}  // namespace
}  // namespace tensorglass::test
