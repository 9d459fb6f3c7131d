#include "ingest/index.h"

#include <filesystem>
#include <fstream>
#include <thread>

#include <gmock/gmock.h>

#include "ingest/file_follower.h"
#include "ingest/index_notes.h"
#include "store/outline_memory.h"
#include "support/events.h"
#include "support/logs.h"

namespace tensorglass::test {
namespace {

constexpr const char* kIndexedName = "events.out.tfevents.1.h";
constexpr auto kFlushPatience = std::chrono::seconds(60);

// Two scalars, a marker, items, and a tensor that looks like a scalar to a scan that missed its plugin.
std::string MixedSteps(int64_t first, int64_t last) {
  std::string bytes;
  for (int64_t step = first; step <= last; ++step) {
    const double time = 100 + 0.37 * static_cast<double>(step);
    if (step % 1500 == 1499) bytes += StartRecord(time, step);
    bytes += ScalarRecord(time, step, static_cast<float>(step * 7919 % 1009) / 7);
    if (step % 3 == 0) bytes += ScalarRecord(time, step, static_cast<float>(step), "y");
    if (step % 100 == 0)
      bytes += ValueRecord(time, step, TensorValue("t", FloatTensor(1), step == 0 ? "text" : ""));
  }
  return bytes;
}

// One start of the program on one file.
class IndexedStart {
 public:
  IndexedStart(const TemporaryFolder& folder, uint64_t limit)
      : index(std::make_shared<Index>(IndexFolder(folder.Path("index")), limit, /*largest_small_log=*/0)),
        follower_(folder.Path(kIndexedName), index) {
    Refresh();
  }
  ~IndexedStart() { EXPECT_TRUE(index->Finish(kFlushPatience)); }

  void Refresh() { file = follower_.Refresh(scanner_, nullptr); }
  std::vector<Point> Points(std::string_view tag) const { return PointsIn(file->contents, tags_, tag); }

  std::vector<uint64_t> ItemsAndMarkers() const {
    std::vector<uint64_t> offsets;
    for (const ItemSeries& series : file->contents.Find(*tags_.Find("t"))->items) {
      for (const auto& chunk : series.chunks) {
        for (const Item& item : *chunk) offsets.push_back(item.record_offset);
      }
    }
    for (const RestartMarker& marker : file->contents.markers) offsets.push_back(marker.offset);
    return offsets;
  }

  const std::shared_ptr<Index> index;
  std::shared_ptr<const EventFile> file;

 private:
  TagTable tags_;
  ThreadPool pool_{2};
  RangeScanner scanner_{tags_, pool_, {.smallest_part = 40'000, .largest_part = 40'000}};
  FileFollower follower_;
};

class IndexTest : public testing::Test {
 protected:
  IndexTest() { folder.Write(kIndexedName, VersionRecord(100) + MixedSteps(0, 2999)); }
  ~IndexTest() override { SetMemoryLimit(usual_limit); }

  void IndexIt() const { const IndexedStart start(folder, kDefaultIndexLimit); }
  std::string EntryPath() const { return IndexFolder(folder.Path("index")).List()->at(0).path; }

  void ExpectAsInTheLog(const IndexedStart& start) const {
    Store store;
    LoadInto(store, folder.Roots(kIndexedName));
    const FileContents& plain = store.Runs().at(0)->files().at(0)->contents;
    for (const char* tag : {"x", "y", "t"})
      EXPECT_EQ(start.Points(tag), PointsIn(plain, store.tags(), tag)) << tag;
    EXPECT_EQ(start.ItemsAndMarkers(), IndexedStart(folder, 0).ItemsAndMarkers());
  }

  void FlipByte(uint64_t offset) const {
    std::fstream file(EntryPath(), std::ios::in | std::ios::out | std::ios::binary);
    file.seekg(static_cast<std::streamoff>(offset));
    const auto flipped = static_cast<char>(file.get() ^ 0x10);
    file.seekp(static_cast<std::streamoff>(offset));
    file.put(flipped);
  }

  const uint64_t usual_limit = MemoryLimit();
  TemporaryFolder folder;
};

using ConcurrentIndexTest = IndexTest;

TEST_F(IndexTest, DamageToAnyByteIsNoticedAndMended) {
  folder.Write(kIndexedName, VersionRecord(100) + MixedSteps(0, 3));
  const IndexedStart plain(folder, 0);
  IndexIt();
  for (uint64_t offset = 0; offset < std::filesystem::file_size(EntryPath()); ++offset) {
    FlipByte(offset);
    const IndexedStart start(folder, kDefaultIndexLimit);
    ASSERT_EQ(start.Points("x"), plain.Points("x")) << offset;
    ASSERT_EQ(start.Points("y"), plain.Points("y")) << offset;
    const IndexCounters counters = start.index->Count();
    ASSERT_TRUE(counters.files_restored == 0 || counters.segments_rebuilt == 1) << offset;
  }
  const IndexedStart start(folder, kDefaultIndexLimit);
  ExpectAsInTheLog(start);
  EXPECT_EQ(start.index->Count().files_restored, 1);
  EXPECT_EQ(start.index->Count().segments_rebuilt, 0);
}

TEST_F(IndexTest, AnEntryThatAKillCutShortIsReadOnFrom) {
  IndexIt();
  const uint64_t size = std::filesystem::file_size(EntryPath());
  uint64_t restored = 0;
  for (uint64_t kept = 0; kept < size; kept += size / 13) {
    std::filesystem::resize_file(EntryPath(), kept);
    const IndexedStart start(folder, kDefaultIndexLimit);
    ExpectAsInTheLog(start);
    restored = start.index->Count().log_bytes_restored;
  }
  EXPECT_GT(restored, 0);
}

TEST_F(IndexTest, AnEntryOfAnotherDecoderIsDeleted) {
  IndexIt();
  const std::string path = EntryPath();
  IndexFile(path, ReadIndexHeader(path)->log, DecoderStamp() + 1).Load([](const StoredRecord&) {
    ADD_FAILURE();
    return true;
  });
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST_F(IndexTest, FollowedGrowthIsSavedAndCanBeRebuiltFromTheLog) {
  {
    IndexedStart start(folder, kDefaultIndexLimit);
    for (int64_t step = 3000; step < 12'000; step += 45) {
      folder.Append(kIndexedName, MixedSteps(step, step + 44));
      start.Refresh();
    }
    ExpectAsInTheLog(start);
  }
  const IndexedStart start(folder, kDefaultIndexLimit);
  EXPECT_EQ(start.index->Count().log_bytes_restored, std::filesystem::file_size(folder.Path(kIndexedName)));
  std::filesystem::resize_file(EntryPath(), 0);
  ExpectAsInTheLog(start);
  EXPECT_GT(start.index->Count().segments_rebuilt, 2);
}

TEST_F(IndexTest, ManyStartsOnAGrowingLogLeaveFewBlocks) {
  for (int64_t step = 3000; step < 3040; ++step) {
    folder.Append(kIndexedName, MixedSteps(step, step));
    IndexIt();
  }
  const IndexedStart start(folder, kDefaultIndexLimit);
  ExpectAsInTheLog(start);
  EXPECT_LT(start.file->contents.tags[0]->blocks.size(), 20);
}

TEST_F(IndexTest, PointsInNeitherPlaceAreAnErrorUntilTheLogIsReadAgain) {
  IndexIt();
  IndexedStart start(folder, kDefaultIndexLimit);
  std::filesystem::resize_file(EntryPath(), 0);
  folder.Write(kIndexedName, VersionRecord(100) + MixedSteps(0, 9));
  EXPECT_THROW(start.Points("x"), PointsLost);
  start.Refresh();
  ExpectAsInTheLog(start);
}

TEST_F(IndexTest, UnderATightLimitBlocksLeaveMemoryWithOrWithoutAnIndex) {
  SetMemoryLimit(1);
  const auto packed_bytes = [] { return ChargedTo(MemoryShare::kScalars) - OutlineBytesOnHeap(); };
  for (const uint64_t limit : {uint64_t{0}, uint64_t{100}, kDefaultIndexLimit}) {
    const uint64_t before = packed_bytes();
    const IndexedStart start(folder, limit);
    EXPECT_LE(packed_bytes(), before);
    EXPECT_EQ(start.index->Count().bytes_spilled > 0, limit != kDefaultIndexLimit);
    ExpectAsInTheLog(start);
    EXPECT_EQ(start.index->Count().segments_rebuilt, 0);
  }
}

TEST_F(IndexTest, TheDecoderTakesAnyBytes) {
  IndexIt();
  std::string sound;
  uint64_t segment_size = 0;
  IndexFile(EntryPath(), ReadIndexHeader(EntryPath())->log, DecoderStamp())
      .Load([&](const StoredRecord& record) {
        sound = record.notes;
        segment_size = record.segment_size;
        return false;
      });
  const auto decodes = [&](std::string_view notes) {
    TagTable tags;
    return DecodeCheckpoint(notes) &&
           DecodeContents(notes, segment_size, tags, [](const SegmentShape&) { return nullptr; });
  };
  EXPECT_TRUE(decodes(sound));
  EXPECT_FALSE(decodes(sound + "x"));
  for (size_t at = 0; at < sound.size(); ++at) {
    EXPECT_FALSE(decodes(std::string(sound, 0, at))) << at;
    std::string changed = sound;
    changed[at] = '\xFF';
    std::ignore = decodes(changed);  // The sanitizers judge it.
  }
}

TEST_F(ConcurrentIndexTest, StartsAgreeWhileOthersWriteAndClearTheIndex) {
  const std::vector<Point> expected = IndexedStart(folder, 0).Points("x");
  SetMemoryLimit(1);
  const auto start_and_read = [&](bool clears) {
    for (int round = 0; round < 5; ++round) {
      const IndexedStart start(folder, kDefaultIndexLimit);
      const std::jthread other([&] { EXPECT_EQ(start.Points("x"), expected); });
      std::error_code error;
      for (const IndexEntry& entry :
           IndexFolder(folder.Path("index")).List().value_or(std::vector<IndexEntry>())) {
        if (clears) std::filesystem::remove(entry.path, error);
      }
      EXPECT_EQ(start.Points("x"), expected);
    }
  };
  const std::jthread first(start_and_read, false);
  const std::jthread second(start_and_read, false);
  start_and_read(true);
}

}  // namespace
}  // namespace tensorglass::test
