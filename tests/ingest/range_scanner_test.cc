#include "ingest/range_scanner.h"

#include <map>
#include <random>

#include <gmock/gmock.h>

#include "ingest/file_health.h"
#include "support/events.h"
#include "support/logs.h"

namespace tensorglass::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

class RangeScan : public testing::Test {
 protected:
  void Scan(const std::string& bytes, uint64_t part_size = 1 << 20) {
    RangeScanner scanner(tags, pool, {part_size, part_size, 0, 200});
    contents = {};
    health = {};
    std::vector<FileAddition> additions;
    for (Stretch& stretch : scanner.Scan(MemorySource(bytes), {0, bytes.size()}, nullptr)) {
      health.Add(stretch);
      additions.push_back(std::move(stretch.contents));
    }
    Extend(contents, std::move(additions));
  }

  std::vector<double> Values(std::string_view tag = "x") const {
    std::vector<double> values;
    for (const Point& point : PointsIn(contents, tags, tag)) values.push_back(point.value);
    return values;
  }

  // The offsets of a tag's items, by plugin.
  std::map<std::string, std::vector<uint64_t>> Items(std::string_view tag) const {
    std::map<std::string, std::vector<uint64_t>> offsets;
    for (const ItemSeries& series : contents.Find(tags.Find(tag).value())->items) {
      for (const auto& chunk : series.chunks) {
        for (const Item& item : *chunk) offsets[series.plugin].push_back(item.record_offset);
      }
    }
    return offsets;
  }

  TagTable tags;
  ThreadPool pool{3};
  FileContents contents;
  FileHealth health;
};

// Tags in no fixed order and in every encoding, images with records inside them, and damage.
struct MixedFile {
  std::string bytes = VersionRecord(1);
  std::map<std::string, std::vector<Point>> points;
  std::vector<uint64_t> images;
  std::vector<ByteRange> damage;

  explicit MixedFile(uint32_t seed) {
    std::mt19937 random(seed);
    for (int64_t step = 0; step < 600; ++step) {
      const double time = 10 + static_cast<double>(step);
      const auto value = static_cast<float>(random() % 1000);
      const auto add = [&](const std::string& tag, const std::string& encoded, double exact) {
        bytes += ValueRecord(time, step, encoded);
        points[tag].push_back({step, time, exact});
      };
      if (random() % 4 != 0) add("a", SimpleValue("a", value), value);
      if (random() % 4 != 0) add("b", TensorValue("b", FloatTensor(value), "scalars"), value);
      add("c", TensorValue("c", FloatTensor(value), step == 0 ? "scalars" : ""), value);
      add("d", TensorValue("d", IntField(1, 2) + DoubleField(6, value + 0.1), "scalars"), value + 0.1);
      if (random() % 10 == 0) {
        images.push_back(bytes.size());
        bytes += ValueRecord(time, step, BytesField(1, "i") + BytesField(4, Steps(0, 20)));
      } else if (random() % 50 == 0) {
        damage.push_back({bytes.size(), bytes.size() + 1 + random() % 500});
        bytes.resize(damage.back().end, '\0');
        add("a", SimpleValue("a", -1), -1);
      }
    }
  }
};

TEST_F(RangeScan, AnyWayOfSplittingAFileGivesTheSameContents) {
  for (const uint64_t part_size : {23, 211, 1009, 20'011, 1 << 20}) {
    SCOPED_TRACE(part_size);
    const MixedFile file(static_cast<uint32_t>(part_size));
    Scan(file.bytes, part_size);
    for (const auto& [tag, points] : file.points) EXPECT_EQ(PointsIn(contents, tags, tag), points) << tag;
    EXPECT_THAT(Values("x"), IsEmpty()) << "a record inside an image was taken for the file's own";
    EXPECT_THAT(Items("i"), ElementsAre(Pair("images", file.images)));
    EXPECT_THAT(Items("c"), IsEmpty());
    EXPECT_EQ(health.damage, file.damage);
    EXPECT_EQ(contents.version_time, 1);
    EXPECT_EQ(contents.span->start, 10);
    EXPECT_EQ(contents.span->end, 609);
  }
}

TEST_F(RangeScan, ATagCanHoldScalarsAndThenAHistogram) {
  const std::string scalars = Steps(0, 2);
  Scan(scalars + ValueRecord(200, 3, BytesField(1, "x") + BytesField(5, "")) + Steps(4, 4));
  EXPECT_THAT(Values(), ElementsAre(0, 1, 2, 4));
  EXPECT_THAT(Items("x"), ElementsAre(Pair("histograms", ElementsAre(scalars.size()))));
}

TEST_F(RangeScan, ATensorThatNamesNoPluginFollowsItsTagsFirstValue) {
  std::string bytes;
  for (int step = 0; step < 4; ++step)
    bytes += ValueRecord(1, step, TensorValue("x", FloatTensor(1), step == 0 ? "mine" : ""));
  for (const uint64_t part_size : {30, 1000}) {
    Scan(bytes, part_size);
    EXPECT_THAT(Values(), IsEmpty());
    EXPECT_THAT(Items("x"), ElementsAre(Pair("tensors", testing::SizeIs(4))));
  }
}

TEST_F(RangeScan, TheShortPathTellsTagsOfEqualLengthApart) {
  std::string bytes;
  for (const char* tag : {"group/aa", "group/aa", "group/aa", "group/ab", "hroup/aa", "group/aa"}) {
    bytes += ScalarRecord(1, 1, 1, tag);
  }
  Scan(bytes);
  EXPECT_EQ(Values("group/aa").size(), 4);
  EXPECT_EQ(Values("group/ab").size(), 1);
  EXPECT_EQ(Values("hroup/aa").size(), 1);
}

TEST_F(RangeScan, TheShortPathKeepsEveryStepExact) {
  const std::vector<int64_t> steps = {1, 0, -1, 127, 128, 1LL << 31, (1LL << 53) + 1, INT64_MAX, INT64_MIN};
  std::string bytes;
  for (const int64_t step : steps) bytes += ScalarRecord(1, step, 1);
  Scan(bytes);
  EXPECT_EQ(StepsOf(PointersTo(contents.tags[0]->blocks)), steps);
}

TEST_F(RangeScan, AStepWrittenAfterTheSummaryStillCounts) {
  const std::string record =
      Framed(DoubleField(1, 5) + BytesField(5, BytesField(1, SimpleValue("x", 1))) + IntField(2, 7));
  Scan(record + record + record);
  EXPECT_THAT(StepsOf(PointersTo(contents.tags[0]->blocks)), ElementsAre(7, 7, 7));
}

TEST_F(RangeScan, ReadsEveryValueOfAMergedSummary) {
  const std::string record =
      Framed(DoubleField(1, 5) +
             BytesField(5, BytesField(1, SimpleValue("x", 1)) + BytesField(1, SimpleValue("y", 2))));
  Scan(record + record);
  EXPECT_THAT(Values("x"), ElementsAre(1, 1));
  EXPECT_THAT(Values("y"), ElementsAre(2, 2));
}

TEST_F(RangeScan, CountsWhatItCannotUseAndGoesOn) {
  const std::string text =
      ValueRecord(1, 1, TensorValue("x", IntField(1, 7) + BytesField(8, "a"), "scalars"));
  const std::string junk = Framed("\xff\xff\xff");
  Scan(junk + text + junk + Steps(0, 1));
  EXPECT_THAT(Values(), ElementsAre(0, 1));
  EXPECT_EQ(health.bad_events.count, 2);
  EXPECT_EQ(health.bad_scalars.count, 1);
  EXPECT_EQ(health.bad_scalars.first_offset, junk.size());
}

TEST_F(RangeScan, ScrambledPayloadsWithSoundChecksumsHarmNoOtherRecord) {
  std::mt19937 random(3);
  const std::string sound = DoubleField(1, 5) + IntField(2, 300) +
                            BytesField(5, BytesField(1, TensorValue("scrambled", FloatTensor(1), "scalars")));
  std::string bytes;
  for (int i = 0; i < 5000; ++i) {
    std::string payload = sound.substr(0, random() % 4 == 0 ? 1 + random() % sound.size() : sound.size());
    payload[random() % payload.size()] = static_cast<char>(random());
    bytes += Framed(payload) + ScalarRecord(5, i, 1, "sound");
  }
  Scan(bytes);
  EXPECT_EQ(Values("sound").size(), 5000);
}

TEST_F(RangeScan, PartsGrowWithTheTagsOfAVeryWideLog) {
  constexpr uint64_t kLargestPart = 2 << 20;
  std::string step;
  for (int tag = 0; tag < 30'000; ++tag) step += ScalarRecord(1, 1, 1, std::to_string(tag));
  std::string bytes;
  while (bytes.size() <= 8 * kLargestPart) bytes += step;

  RangeScanner scanner(tags, pool, {.smallest_part = 1000, .largest_part = kLargestPart});
  EXPECT_EQ(scanner.Scan(MemorySource(bytes), {0, bytes.size()}, nullptr).size(), 6U);  // Rather than 9.
}

}  // namespace
}  // namespace tensorglass::test
