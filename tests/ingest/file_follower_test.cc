#include "ingest/file_follower.h"

#include <random>

#include <gmock/gmock.h>

#include "support/events.h"
#include "support/logs.h"

namespace tensorglass::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kName = "events.out.tfevents.1.h";

class FileFollowerTest : public testing::Test {
 protected:
  std::vector<int64_t> RefreshedSteps() {
    file = follower.Refresh(scanner, nullptr);
    std::vector<int64_t> steps;
    for (const Point& point : PointsIn(file->contents, tags)) steps.push_back(point.step);
    return steps;
  }

  TemporaryFolder folder;
  TagTable tags;
  ThreadPool pool{2};
  RangeScanner scanner{tags, pool, {.smallest_part = 500}};
  FileFollower follower{folder.Path(kName)};
  std::shared_ptr<const EventFile> file;
  const std::string first_five = VersionRecord(100) + Steps(0, 4);
  const std::string last_five = Steps(5, 9, 105);
};

TEST_F(FileFollowerTest, AnyWayOfCuttingAFileIntoAppendsGivesTheSamePointsAndNoFinding) {
  const std::string bytes = VersionRecord(100) + Steps(0, 2999);
  std::mt19937 random(1);
  for (size_t at = 0; at < bytes.size();) {
    const size_t length = 1 + random() % (random() % 20 == 0 ? 3000 : 90);
    folder.Append(kName, bytes.substr(at, length));
    at += length;
    ASSERT_THAT(follower.Refresh(scanner, nullptr)->findings, IsEmpty());
  }
  EXPECT_EQ(RefreshedSteps(), Range(0, 2999));
  EXPECT_LT(file->contents.tags[0]->blocks.size(), 16) << "small blocks were not joined";
}

TEST_F(FileFollowerTest, AnUnchangedFileKeepsItsSnapshotAndAGrownOneLeavesTheOldAlone) {
  folder.Write(kName, first_five);
  const auto before = follower.Refresh(scanner, nullptr);
  EXPECT_EQ(follower.Refresh(scanner, nullptr), before);
  folder.Append(kName, last_five);
  EXPECT_EQ(RefreshedSteps(), Range(0, 9));
  EXPECT_EQ(PointsIn(before->contents, tags).size(), 5);
}

TEST_F(FileFollowerTest, ReadsOnlyTheNewBytesOfAGrownFile) {
  folder.Write(kName, first_five);
  RefreshedSteps();
  folder.Append(kName, last_five);
  std::atomic<uint64_t> scanned = 0;
  follower.Refresh(scanner, [&](uint64_t bytes) { scanned += bytes; });
  EXPECT_EQ(scanned, last_five.size());
}

TEST_F(FileFollowerTest, ZerosAtTheEndMayBeOverwrittenInPlace) {
  folder.Write(kName, first_five + std::string(last_five.size(), '\0'));
  EXPECT_EQ(RefreshedSteps(), Range(0, 4));
  EXPECT_THAT(file->findings, IsEmpty());
  folder.Overwrite(kName, first_five.size(), last_five);
  EXPECT_EQ(RefreshedSteps(), Range(0, 9));
}

TEST_F(FileFollowerTest, AHoleIsReportedAndHealsWhenFilledAsTheFileGrows) {
  const std::string fifth = Steps(5, 5, 105);
  folder.Write(kName, first_five + std::string(fifth.size(), '\0') + Steps(6, 8, 106));
  EXPECT_THAT(RefreshedSteps(), ElementsAre(0, 1, 2, 3, 4, 6, 7, 8));
  ASSERT_EQ(file->findings.size(), 1);
  EXPECT_EQ(file->findings[0].problem, problems::kDamagedRecord);
  EXPECT_EQ(file->findings[0].path, folder.Path(kName));
  EXPECT_THAT(file->findings[0].message, HasSubstr("offset " + std::to_string(first_five.size())));

  folder.Overwrite(kName, first_five.size(), fifth);
  folder.Append(kName, Steps(9, 9, 109));
  EXPECT_EQ(RefreshedSteps(), Range(0, 9));
  EXPECT_THAT(file->findings, IsEmpty());
}

TEST_F(FileFollowerTest, DamageAtTheEndIsReportedOnceWhenMoreFollows) {
  folder.Write(kName, first_five + "this is no record at all");
  RefreshedSteps();
  EXPECT_EQ(file->findings.size(), 1);
  folder.Append(kName, last_five);
  EXPECT_EQ(RefreshedSteps(), Range(0, 9));
  EXPECT_EQ(file->findings.size(), 1);
}

TEST_F(FileFollowerTest, ALongerCopyRenamedOverItDoublesNothing) {
  folder.Write(kName, first_five);
  RefreshedSteps();
  folder.Write("copy", first_five + last_five);
  std::filesystem::rename(folder.Path("copy"), folder.Path(kName));
  EXPECT_EQ(RefreshedSteps(), Range(0, 9));
}

TEST_F(FileFollowerTest, ARewrittenFileStartsOverWhetherShorterEqualOrLonger) {
  folder.Write(kName, Steps(10, 14));
  RefreshedSteps();
  for (const auto& [first, last] : {std::pair(20, 21), std::pair(30, 31), std::pair(40, 49)}) {
    folder.Write(kName, Steps(first, last));
    EXPECT_EQ(RefreshedSteps(), Range(first, last));
  }
}

TEST_F(FileFollowerTest, ADeletedFileIsGoneUntilItReturns) {
  folder.Write(kName, first_five);
  RefreshedSteps();
  std::filesystem::remove(folder.Path(kName));
  EXPECT_EQ(follower.Refresh(scanner, nullptr), nullptr);
  folder.Write(kName, last_five);
  EXPECT_EQ(RefreshedSteps(), Range(5, 9));
}

TEST_F(FileFollowerTest, WhatWasReadOutlastsAFailureToOpen) {
  folder.Write(kName, first_five);
  RefreshedSteps();
  std::filesystem::rename(folder.Path(kName), folder.Path("aside"));
  std::filesystem::create_symlink(kName, folder.Path(kName));  // A loop, which even root cannot open.
  EXPECT_EQ(RefreshedSteps(), Range(0, 4));
  ASSERT_EQ(file->findings.size(), 1);
  EXPECT_EQ(file->findings[0].problem, problems::kUnreadable);

  std::filesystem::rename(folder.Path("aside"), folder.Path(kName));
  EXPECT_EQ(RefreshedSteps(), Range(0, 4));
  EXPECT_THAT(file->findings, IsEmpty());
}

TEST_F(FileFollowerTest, SaysToUnpackAGzippedFile) {
  folder.Write(kName, "\x1f\x8b\x08 and then compressed bytes");
  RefreshedSteps();
  ASSERT_EQ(file->findings.size(), 1);
  EXPECT_EQ(file->findings[0].problem, problems::kNotAnEventFile);
  EXPECT_THAT(file->findings[0].fix, HasSubstr("gunzip"));
}

}  // namespace
}  // namespace tensorglass::test
