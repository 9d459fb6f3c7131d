#include "writer/event_writer.h"

#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <thread>

#include <gmock/gmock.h>

#include "support/events.h"
#include "support/logs.h"

namespace tensorglass::test {
namespace {

std::string BytesOf(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(EventWriter, WritesTheBytesThatOtherWritersDo) {
  const TemporaryFolder folder;
  const auto writer = EventWriter::Create(folder.Path("new/run"), 5).value();
  writer->MarkRestart(7, 6);
  writer->AddScalar("loss", 0.5F, 0, 7);
  writer->AddScalar("loss", 0, -1, 8);
  ASSERT_TRUE(writer->Flush());
  EXPECT_THAT(writer->path(), testing::HasSubstr("/new/run/events.out.tfevents.0000000005."));
  EXPECT_THAT(BytesOf(writer->path()),
              testing::EndsWith(StartRecord(6, 7) + ScalarRecord(7, 0, 0.5F, "loss") +
                                ScalarRecord(8, -1, 0, "loss")));
}

TEST(EventWriter, ThreadsLoseNothing) {
  const TemporaryFolder folder;
  {
    const auto writer = EventWriter::Create(folder.Path(), 5).value();
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&writer] {
        for (int step = 0; step < 500; ++step) {
          writer->AddScalar("x", 1, step, 6);
          if (step % 70 == 0) std::ignore = writer->Flush();
        }
      });
    }
  }
  Store store;
  LoadInto(store, folder.Roots());
  EXPECT_EQ(PointsIn(store.FindRun(".")->files()[0]->contents, store.tags()).size(), 2000);
}

TEST(EventWriter, FinishesARecordThatAFullDiskCutShort) {
  const TemporaryFolder folder;
  const auto writer = EventWriter::Create(folder.Path(), 5).value();
  const std::string before = BytesOf(writer->path());
  writer->AddScalar("x", 1, 1, 6);

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{before.size() + 10, usual.rlim_max};
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const Result<void> refused = writer->Flush();
  setrlimit(RLIMIT_FSIZE, &usual);

  ASSERT_FALSE(refused);
  EXPECT_THAT(refused.error(), testing::HasSubstr(writer->path()));
  ASSERT_TRUE(writer->Flush());
  EXPECT_EQ(BytesOf(writer->path()), before + ScalarRecord(6, 1, 1));
}

}  // namespace
}  // namespace tensorglass::test
