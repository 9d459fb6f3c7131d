#include "tensorglass/summary_writer.h"

#include <filesystem>
#include <fstream>
#include <thread>

#include <gmock/gmock.h>

#include "support/events.h"
#include "support/logs.h"

namespace tensorglass::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string BytesOfOnlyFile(const std::string& folder) {
  std::ifstream file(std::filesystem::directory_iterator(folder)->path(), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

size_t CountPointsOfRun(const TemporaryFolder& folder, const std::string& run) {
  Store store;
  LoadInto(store, folder.Roots());
  size_t count = 0;
  for (const auto& file : store.FindRun(run)->files()) count += PointsIn(file->contents, store.tags()).size();
  return count;
}

TEST(SummaryWriter, WritesTheBytesThatOtherWritersDo) {
  const TemporaryFolder folder;
  SummaryWriter writer(folder.Path("new/run"), {.purge_step = 7, .start_time = 5});
  const std::string long_tag(300, 't');
  writer.AddScalar("loss", 0.5, {0, 7});
  writer.Log({{"loss", 0}, {long_tag, 2}}, {-1, 8});
  ASSERT_TRUE(writer.Flush());
  EXPECT_THAT(BytesOfOnlyFile(writer.logdir()),
              testing::EndsWith(StartRecord(5, 7) + ScalarRecord(7, 0, 0.5F, "loss") +
                                ScalarRecord(8, -1, 0, "loss") + ScalarRecord(8, -1, 2, long_tag)));
}

TEST(SummaryWriter, ThreadsThatLogFlushAndCloseLoseNothing) {
  const TemporaryFolder folder;
  {
    SummaryWriter writer(folder.Path(), {.queue_bytes = 2000});
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&writer] {
        for (int step = 0; step < 500; ++step) {
          writer.AddScalar("x", 1, step);
          writer.SubRun("test").AddScalar("x", 1, step);
          if (step % 70 == 0) writer.Flush();
          if (step % 200 == 0) writer.Close();
        }
      });
    }
  }
  EXPECT_EQ(CountPointsOfRun(folder, "."), 2000);
  EXPECT_EQ(CountPointsOfRun(folder, "test"), 2000);
}

TEST(SummaryWriter, ATagThatIsNotUtf8IsEscapedSoThatTensorBoardReadsOn) {
  const TemporaryFolder folder;
  SummaryWriter writer(folder.Path());
  writer.AddScalar("caf\xE9", 1, {1, 2});
  writer.Flush();
  EXPECT_THAT(BytesOfOnlyFile(folder.Path()), testing::EndsWith(ScalarRecord(2, 1, 1, "caf\\xe9")));
}

TEST(SummaryWriter, AWrongArgumentThrowsAndNamesTheTag) {
  const TemporaryFolder folder;
  SummaryWriter writer(folder.Path());
  const std::vector<float> floats(12);
  const std::vector<uint8_t> bytes(12);
  const auto refuses = [](const char* cause) {
    return ThrowsMessage<std::invalid_argument>(testing::AllOf(HasSubstr("'it'"), HasSubstr(cause)));
  };
  EXPECT_THAT([&] { writer.AddImage("it", {floats.data(), {2, 2, 3}}, 0); }, refuses("uint8"));
  EXPECT_THAT([&] { writer.AddImage("it", {bytes.data(), {1, 2, 6}}, 0); }, refuses("[1, 2, 6]"));
  EXPECT_THAT([&] { writer.AddHistogram("it", {floats.data(), {-1}}, 0); }, refuses("negative"));
  EXPECT_THAT([&] { writer.AddHistogram("it", std::vector<float>(), 0); }, refuses("one element"));
  EXPECT_THAT([&] { writer.AddTensor("it", {nullptr, DataType::kInt8, {3}}, 0); }, refuses("null"));
  EXPECT_THAT([&] { writer.AddScalar("it", 1, {0, NAN}); }, refuses("wall time"));
}

TEST(SummaryWriter, AFolderThatCannotBeMadeThrowsUnlessOpenedLazily) {
  const TemporaryFolder folder;
  folder.Write("file", "");
  EXPECT_THAT([&] { SummaryWriter(folder.Path("file/run")); },
              ThrowsMessage<std::system_error>(HasSubstr("file/run")));

  std::vector<std::string> warnings;
  SummaryWriter writer(
      folder.Path("file/run"),
      {.open_lazily = true, .on_warning = [&](const std::string& text) { warnings.push_back(text); }});
  writer.AddScalar("x", 1, 0);
  writer.SubRun("test").AddScalar("x", 1, 0);
  EXPECT_FALSE(writer.Flush());
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("Not a directory")));

  std::filesystem::remove(folder.Path("file"));
  EXPECT_TRUE(writer.Flush());
  EXPECT_EQ(CountPointsOfRun(folder, "file/run"), 1);
}

}  // namespace
}  // namespace tensorglass::test
