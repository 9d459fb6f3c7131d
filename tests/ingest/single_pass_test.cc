#include "ingest/single_pass.h"

#include <gmock/gmock.h>

#include "analysis/scalar_columns.h"
#include "support/events.h"
#include "support/logs.h"

namespace tensorglass::test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

class SinglePass : public testing::Test {
 protected:
  SinglePass() {
    folder.Write("a/e.tfevents", Steps(0, 4));
    folder.Write("b/e.tfevents", Steps(0, 2));
  }

  TemporaryFolder folder;
  Store store;
};

TEST_F(SinglePass, LoadsOnlyTheChosenRuns) {
  const std::vector<FoundRun> found = FindRuns(store, folder.Roots(), {});
  ASSERT_THAT(found, ElementsAre(Field(&FoundRun::name, "a"), Field(&FoundRun::name, "b")));
  LoadRuns(store, std::span(found).last(1), {});
  EXPECT_EQ(store.FindRun("a"), nullptr);
  EXPECT_EQ(PointsIn(store.FindRun("b")->files()[0]->contents, store.tags()).size(), 3);
  EXPECT_EQ(store.progress().bytes_done, Steps(0, 2).size());
  EXPECT_TRUE(store.progress().done);
}

TEST_F(SinglePass, AStopEndsTheWalk) {
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THAT(FindRuns(store, folder.Roots(), stop.get_token()), IsEmpty());
}

TEST_F(SinglePass, AStopEndsTheScanOfAFileUnderWay) {
  const MemorySource source(Steps(0, 999));
  std::stop_source stop;
  ThreadPool pool(1);
  RangeScanner scanner(store.tags(), pool, {.smallest_part = 1000, .largest_part = 1000}, stop.get_token());
  uint64_t scanned = 0;
  const auto stop_at_once = [&](uint64_t bytes) {
    scanned += bytes;
    stop.request_stop();
  };
  EXPECT_THAT(scanner.Scan(source, {0, source.size()}, stop_at_once), IsEmpty());
  EXPECT_LE(scanned, 1000);
}

TEST_F(SinglePass, ColumnsGoOnFromInsideABlock) {
  LoadRuns(store, FindRuns(store, folder.Roots(), {}), {});
  const TagId tag = store.tags().Find("x").value();
  const std::vector<SeriesKey> keys = {{store.FindRun("a"), tag}, {store.FindRun("b"), tag}};
  ScalarColumns columns(keys, false);
  EXPECT_THAT(columns.lengths(), ElementsAre(5, 3));

  std::array<int64_t, 3> steps{};
  std::array<double, 3> wall_times{};
  std::array<double, 3> values{};
  std::array<bool, 3> superseded{};
  std::vector<int64_t> all;
  while (const size_t count = columns.Fill({steps, wall_times, values, superseded})) {
    all.insert(all.end(), steps.begin(), steps.begin() + static_cast<ptrdiff_t>(count));
  }
  EXPECT_THAT(all, ElementsAre(0, 1, 2, 3, 4, 0, 1, 2));
}

}  // namespace
}  // namespace tensorglass::test
