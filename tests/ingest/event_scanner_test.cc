#include "ingest/event_scanner.h"

#include <array>
#include <map>

#include <gmock/gmock.h>

#include "formats/scalar.h"
#include "support/events.h"
#include "support/logs.h"

namespace tensorglass::test {
namespace {

struct ScannedFile {
  explicit ScannedFile(const std::string& bytes) {
    EventScanner scanner(tags);
    const MemorySource source(bytes);
    RecordReader reader(source, bytes.size(), scanner.read_buffer());
    Stretch stretch = scanner.Scan(reader, {0, bytes.size()});
    damage = stretch.outcome.damage;
    std::vector<FileAddition> additions;
    additions.push_back(std::move(stretch.contents));
    Extend(contents, std::move(additions));
  }

  TagTable tags;
  FileContents contents;
  std::vector<ByteRange> damage;
};

// The parameter is the tag's length, which decides how many words are compared and checksummed.
class ExpectedRecord : public testing::TestWithParam<size_t> {
 protected:
  const std::string tag = std::string(GetParam(), 'x');
  const std::string usual = ScalarRecord(1.7e9, 300, 0.5F, tag);
  const Point usual_point = {300, 1.7e9, 0.5};
  // By then the scanner knows all that it will.
  const std::string other = ScalarRecord(1.7e9, 300, 2, "another");

  // With so many rounds before it, a record is met by itself, or as each of the four that are checked
  // together.
  static constexpr std::array<size_t, 6> kRoundsBefore = {3, 4, 5, 6, 7, 8};
  static constexpr size_t kRoundsAfter = 20;

  std::string Rounds(size_t count) const {
    std::string bytes;
    for (size_t i = 0; i < count; ++i) bytes += usual + other;
    return bytes;
  }
};

INSTANTIATE_TEST_SUITE_P(TagLengths, ExpectedRecord, testing::Values(1, 4, 21, 22, 60));

TEST_P(ExpectedRecord, IsDamageWithAnyBitFlipped) {
  for (size_t bit = 0; bit < 8 * usual.size(); ++bit) {
    std::string flipped = usual;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ 1 << bit % 8);
    for (const size_t rounds : kRoundsBefore) {
      const std::string before = Rounds(rounds);
      const ScannedFile file(before + flipped + other + Rounds(kRoundsAfter));
      ASSERT_EQ(PointsIn(file.contents, file.tags, tag), std::vector(rounds + kRoundsAfter, usual_point))
          << bit;
      ASSERT_THAT(file.damage, testing::ElementsAre(ByteRange{before.size(), before.size() + usual.size()}));
    }
  }
}

TEST_P(ExpectedRecord, MeansWhatTheDecoderSaysWithAnyBitChangedUnderItsChecksum) {
  const std::string payload = usual.substr(kRecordHeaderSize, usual.size() - kRecordOverhead);
  for (size_t bit = 0; bit < 8 * payload.size(); ++bit) {
    std::string changed = payload;
    changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ 1 << bit % 8);
    Event event;
    std::optional<Scalar> scalar;
    if (DecodeEvent(changed, event) && event.values.size() == 1 && event.values[0].tag == tag)
      scalar = DecodeScalar(event.values[0]);
    for (const size_t rounds : kRoundsBefore) {
      std::vector<Point> expected(rounds + kRoundsAfter, usual_point);
      if (scalar)
        expected.insert(expected.end() - kRoundsAfter, {event.step, event.wall_time, scalar->value});
      const ScannedFile file(Rounds(rounds) + Framed(changed) + other + Rounds(kRoundsAfter));
      ASSERT_EQ(PointsIn(file.contents, file.tags, tag), expected) << bit;
    }
  }
}

TEST_P(ExpectedRecord, KeepsStepsOfEverySize) {
  std::string bytes;
  std::vector<Point> points;
  for (int bits = 0; bits < 63; ++bits) {
    for (int64_t step = (int64_t{1} << bits) - 20; step < (int64_t{1} << bits) + 20; ++step) {
      points.push_back({step, 1.7e9 + bits, static_cast<float>(step)});
      bytes += ScalarRecord(points.back().wall_time, step, static_cast<float>(step), tag);
    }
  }
  const ScannedFile file(bytes);
  EXPECT_EQ(PointsIn(file.contents, file.tags, tag), points);
}

// The tags are more than get room for a whole block at once, and two of them change places for one step.
TEST(EventScanner, KeepsRoundsOfManyTagsApartAcrossBlocksAndMarkers) {
  constexpr int kTags = 70;
  std::string bytes;
  std::map<std::string, std::vector<Point>> expected;
  double time = 1.7e9;
  for (int64_t step = 0; step < 1500; ++step) {
    if (step == 1200) bytes += StartRecord(time, step);
    for (int place = 0; place < kTags; ++place) {
      const std::string tag = std::to_string(step == 700 && place >= 68 ? place ^ 1 : place);
      const auto value = static_cast<float>(step * kTags + place);
      bytes += ScalarRecord(time += 0.25, step, value, tag);
      expected[tag].push_back({step, time, value});
    }
  }
  const ScannedFile file(bytes);
  EXPECT_EQ(file.contents.span->end, time);
  for (const auto& [tag, points] : expected) {
    ASSERT_EQ(PointsIn(file.contents, file.tags, tag), points) << tag;
    const Block& last = file.contents.Find(*file.tags.Find(tag))->blocks.back();
    ASSERT_EQ(last.summary().first.step, 1200);
    ASSERT_EQ(last.file_offset(), file.contents.markers.at(0).offset);
  }
}

TEST(EventScanner, KeepsWideStepsAmongManyTagsOfSeveralBlocks) {
  constexpr int kTags = 70;
  std::string bytes;
  std::vector<Point> points;
  for (int64_t i = 0; i < 1100; ++i) {
    points.push_back({i % 3 == 0 ? i << 32 : i, 1.7e9, static_cast<double>(i)});
    for (int tag = 0; tag < kTags; ++tag)
      bytes += ScalarRecord(1.7e9, points.back().step, static_cast<float>(i), std::to_string(tag));
  }
  const ScannedFile file(bytes);
  for (int tag = 0; tag < kTags; ++tag)
    ASSERT_EQ(PointsIn(file.contents, file.tags, std::to_string(tag)), points) << tag;
}

}  // namespace
}  // namespace tensorglass::test
