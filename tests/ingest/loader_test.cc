#include "ingest/loader.h"

#include <map>

#include <gmock/gmock.h>

#include "analysis/series.h"
#include "support/events.h"
#include "support/logs.h"

namespace tensorglass::test {
namespace {

namespace fs = std::filesystem;
using Counts = std::map<std::string, uint64_t>;

// The number of points of `x` in each run.
Counts CountsIn(const Store& store) {
  Counts counts;
  const std::optional<TagId> tag = store.tags().Find("x");
  for (const SharedRun& run : store.Runs())
    counts[run->name()] = tag ? CountPoints(Series(run, *tag).StandingBlocks()) : 0;
  return counts;
}

Counts LoadedCounts(const std::vector<LogRoot>& roots) {
  Store store;
  LoadInto(store, roots);
  return CountsIn(store);
}

TEST(LoaderDiscovery, FindsRunsAtAnyDepth) {
  const TemporaryFolder folder;
  folder.Write("e.tfevents.1", Steps(0, 0));
  folder.Write("a/b/c/d/e.tfevents.1", Steps(0, 1));
  folder.Write("a/tfevents-folder/e.tfevents.1", Steps(0, 2));
  folder.Write("a/notes.txt", Steps(0, 3));
  folder.Write("b/.e.tfevents.1.Ab12Cd", Steps(0, 4));
  EXPECT_EQ(LoadedCounts(folder.Roots()), (Counts{{".", 1}, {"a/b/c/d", 2}, {"a/tfevents-folder", 3}}));
}

TEST(LoaderDiscovery, ReadsEachFolderOnceUnderItsOwnName) {
  const TemporaryFolder folder;
  folder.Write("root/z/e.tfevents.1", Steps(0, 4));
  folder.Write("outside/e.tfevents.1", Steps(0, 1));
  folder.Write("unrelated/e.tfevents.1", Steps(0, 2));
  fs::create_directory_symlink("z", folder.Path("root/a"));
  fs::create_directory_symlink("..", folder.Path("root/z/up"));
  fs::create_directory_symlink("../..", folder.Path("root/z/above"));
  fs::create_directory_symlink("../outside", folder.Path("root/linked"));
  EXPECT_EQ(LoadedCounts(folder.Roots("root")), (Counts{{"linked", 2}, {"z", 5}}));
}

TEST(LoaderDiscovery, NamesThatEscapeAlikeStayTwoRuns) {
  const TemporaryFolder folder;
  folder.Write("caf\\xe9/e.tfevents.1", Steps(0, 0));
  folder.Write("caf\xe9/e.tfevents.1", Steps(0, 1));
  EXPECT_EQ(LoadedCounts(folder.Roots()), (Counts{{"caf\\xe9", 1}, {"caf\\xe9 (2)", 2}}));
}

TEST(LoaderDiscovery, SeveralRootsAreToldApartByTheEndsOfTheirPaths) {
  const TemporaryFolder folder;
  for (const char* run : {"a/out/r", "b/out/r", "c"})
    folder.Write(std::string(run) + "/e.tfevents.1", Steps(0, 0));
  const auto roots =
      MakeLogRoots({folder.Path("a/out/"), folder.Path("b/out"), folder.Path("c"), folder.Path("a/../c")});
  EXPECT_EQ(LoadedCounts(roots.value()), (Counts{{"a/out/r", 1}, {"b/out/r", 1}, {"c", 1}}));
}

TEST(LoaderDiscovery, CopiesAndLinksOfAFileCountOnce) {
  const TemporaryFolder folder;
  for (const std::string run : {"backup", "download", "link", "other"})
    folder.Write(run + "/e.tfevents.1", Steps(0, 4));
  folder.Write("backup/e.tfevents.1.bak", Steps(0, 2));
  folder.Write("download/e.tfevents.1.6eF2a1Bc", Steps(0, 6));
  fs::create_symlink("e.tfevents.1", folder.Path("link/latest.tfevents"));
  folder.Write("other/e.tfevents.1.rank1", Steps(0, 4, 100, 0.5F));
  EXPECT_EQ(LoadedCounts(folder.Roots()),
            (Counts{{"backup", 5}, {"download", 7}, {"link", 5}, {"other", 10}}));
}

TEST(LoaderDiscovery, ARootMayBeOneFile) {
  const TemporaryFolder folder;
  folder.Write("any-name", Steps(0, 2));
  folder.Write("e.tfevents.1", Steps(3, 9, 200));
  EXPECT_EQ(LoadedCounts(folder.Roots("any-name")), (Counts{{".", 3}}));
}

TEST(LoaderDiscovery, IndexesTheOtherKindsOfARealEstimatorRun) {
  Store store;
  LoadInto(store, MakeLogRoots({TEST_DATA_FOLDER "/corpus/logs/tf1-estimator"}).value());
  Counts items;
  for (const auto& tag : store.FindRun(".")->files()[0]->contents.tags) {
    for (const ItemSeries& series : tag->items) {
      for (const auto& chunk : series.chunks) items[series.plugin] += chunk->size();
    }
  }
  EXPECT_THAT(items, testing::IsSupersetOf(
                         Counts{{"graph_tagged_run_metadata", 6}, {"text", 12}, {"histograms", 12}}));
  EXPECT_THAT(items, testing::Contains(testing::Key("graphs")));
  EXPECT_THAT(items, testing::Contains(testing::Key("images")));
  EXPECT_THAT(items, testing::Contains(testing::Key("audio")));
  EXPECT_FALSE(items.contains(""));
}

class LoaderFollowing : public testing::TestWithParam<LoaderOptions::Follow> {
 protected:
  // A notified loader gets a pause so long that no poll can be what finds the change.
  void Start(double notified_poll_interval = 1e6) {
    const bool polls = GetParam() == LoaderOptions::Follow::kByPolling;
    const std::chrono::duration<double> interval(polls ? 0.01 : notified_poll_interval);
    loader.emplace(store, folder.Roots("root"), LoaderOptions{GetParam(), interval, 3});
    ASSERT_TRUE(loader->WaitForFirstPass(std::chrono::minutes(1)));
  }

  void ExpectSoon(const Counts& expected) {
    if (!Eventually([&] { return CountsIn(store) == expected; })) {
      ADD_FAILURE() << testing::PrintToString(CountsIn(store)) << " never became "
                    << testing::PrintToString(expected);
    }
  }

  TemporaryFolder folder;
  Store store;
  std::optional<Loader> loader;
};

INSTANTIATE_TEST_SUITE_P(Modes, LoaderFollowing,
                         testing::Values(LoaderOptions::Follow::kByNotification,
                                         LoaderOptions::Follow::kByPolling));

TEST_P(LoaderFollowing, WaitsForARootThatDoesNotExistYet) {
  Start();
  EXPECT_EQ(store.FolderFindings().at(0).problem, problems::kPathNotFound);
  folder.Write("root/a/b/e.tfevents.1", Steps(0, 4));
  ExpectSoon({{"a/b", 5}});
  EXPECT_TRUE(Eventually([&] { return store.FolderFindings().empty(); }));
}

TEST_P(LoaderFollowing, FollowsTheEarlierOfTwoFiles) {
  folder.Write("root/e.tfevents.1", Steps(0, 4));
  folder.Write("root/e.tfevents.2", Steps(0, 4));
  Start();
  folder.Append("root/e.tfevents.1", Steps(5, 9, 105));
  ExpectSoon({{".", 15}});
}

TEST_P(LoaderFollowing, ARunGoesWithItsFolderAndReturnsWithOnlyNewData) {
  folder.Write("root/a/r/e.tfevents.1", Steps(0, 4));
  Start();
  fs::remove_all(folder.Path("root/a"));
  folder.Write("root/a/r/e.tfevents.1", Steps(20, 21));
  ExpectSoon({{"a/r", 2}});
  folder.Append("root/a/r/e.tfevents.1", Steps(22, 22));
  ExpectSoon({{"a/r", 3}});
  fs::remove_all(folder.Path("root"));
  ExpectSoon({});
}

TEST_P(LoaderFollowing, KeepsFollowingFoldersThatSwapNames) {
  folder.Write("root/a/r/e.tfevents.1", Steps(0, 0));
  folder.Write("root/b/r/e.tfevents.1", Steps(0, 4));
  Start();
  fs::rename(folder.Path("root/a"), folder.Path("aside"));
  fs::rename(folder.Path("root/b"), folder.Path("root/a"));
  fs::rename(folder.Path("aside"), folder.Path("root/b"));
  ExpectSoon({{"a/r", 5}, {"b/r", 1}});
  folder.Append("root/a/r/e.tfevents.1", Steps(5, 5));
  folder.Append("root/b/r/e.tfevents.1", Steps(1, 1));
  ExpectSoon({{"a/r", 6}, {"b/r", 2}});
}

TEST_P(LoaderFollowing, FollowsLinksWhoseTargetsComeLater) {
  fs::create_directories(folder.Path("root/a"));
  fs::create_symlink("../../file", folder.Path("root/a/e.tfevents.1"));
  fs::create_directory_symlink("../elsewhere", folder.Path("root/b"));
  Start(0.01);
  folder.Write("file", Steps(0, 0));
  folder.Write("elsewhere/e.tfevents.1", Steps(0, 1));
  ExpectSoon({{"a", 1}, {"b", 2}});
  folder.Append("file", Steps(1, 2));
  ExpectSoon({{"a", 3}, {"b", 2}});
}

TEST_P(LoaderFollowing, LosesNoPointWhileManyRunsAreWrittenAndRead) {
  fs::create_directory(folder.Path("root"));
  Start();
  Counts expected;
  std::vector<std::jthread> writers;
  for (const std::string name : {"a", "b", "c", "d"}) {
    expected[name] = 1500;
    writers.emplace_back([this, name] {
      for (int step = 0; step < 1500; ++step)
        folder.Append("root/" + name + "/e.tfevents.1", Steps(step, step));
    });
  }
  ExpectSoon(expected);
}

}  // namespace
}  // namespace tensorglass::test
