#include "formats/record_reader.h"

#include <gmock/gmock.h>

#include "support/events.h"
#include "support/logs.h"

namespace tensorglass::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Reading {
  std::vector<std::string> payloads;
  ReadOutcome outcome;
};

Reading ReadAll(const ByteSource& source, uint64_t size, size_t read_size) {
  std::vector<char> buffer;
  Reading reading;
  reading.outcome =
      RecordReader(source, size, buffer, read_size).Read({0, size}, [&](std::string_view payload, uint64_t) {
        reading.payloads.emplace_back(payload);
      });
  return reading;
}

class RecordReading : public testing::TestWithParam<size_t> {
 protected:
  static Reading Read(const std::string& bytes) {
    return ReadAll(MemorySource(bytes), bytes.size(), GetParam());
  }

  const std::string one = Framed("one");
  const std::string two = Framed("the second record");
  const std::string three = Framed("three");
};

INSTANTIATE_TEST_SUITE_P(ReadSizes, RecordReading, testing::Values(1, 29, RecordReader::kDefaultReadSize));

TEST_P(RecordReading, ReadsEmptyAndLongRecords) {
  const std::string long_payload(300'000, 'z');
  const Reading reading = Read(one + Framed("") + Framed(long_payload) + three);
  EXPECT_THAT(reading.payloads, ElementsAre("one", "", long_payload, "three"));
  EXPECT_EQ(reading.outcome.tail, Tail::kNone);
}

TEST_P(RecordReading, WaitsForARecordCutAnywhereWithOrWithoutZerosAfterIt) {
  for (size_t cut = 1; cut < two.size(); ++cut) {
    for (const size_t zeros : {0, 5, 100}) {
      const Reading reading = Read(one + two.substr(0, cut) + std::string(zeros, '\0'));
      EXPECT_THAT(reading.payloads, ElementsAre("one"));
      EXPECT_EQ(reading.outcome.end, one.size());
      EXPECT_EQ(reading.outcome.tail, Tail::kIncomplete) << cut << " " << zeros;
      EXPECT_THAT(reading.outcome.damage, IsEmpty());
    }
  }
}

TEST(RecordReader, GivesUpOnHeadersThatEachClaimHalfTheFile) {
  const std::string header = Framed(std::string(1 << 20, 'z')).substr(0, kRecordHeaderSize);
  std::string bytes = Framed("one");
  while (bytes.size() < 2 << 20) bytes += header + "!";
  bytes += Framed("beyond reach");
  const Reading reading = ReadAll(MemorySource(bytes), bytes.size(), RecordReader::kDefaultReadSize);
  EXPECT_THAT(reading.payloads, ElementsAre("one"));
  EXPECT_EQ(reading.outcome.tail, Tail::kDamaged);
}

TEST_P(RecordReading, AnyFlippedBitCostsOnlyItsRecord) {
  for (size_t bit = 0; bit < 8 * two.size(); ++bit) {
    std::string flipped = two;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ 1 << bit % 8);
    const Reading reading = Read(one + flipped + three);
    EXPECT_THAT(reading.payloads, ElementsAre("one", "three")) << bit;
    EXPECT_THAT(reading.outcome.damage, ElementsAre(ByteRange{one.size(), one.size() + two.size()}));
    EXPECT_EQ(Read(one + flipped).outcome.tail, Tail::kDamaged) << bit;
  }
}

TEST_P(RecordReading, StepsOverZeroedRecords) {
  const Reading reading = Read(one + std::string(1000, '\0') + three);
  EXPECT_THAT(reading.payloads, ElementsAre("one", "three"));
  EXPECT_THAT(reading.outcome.damage, ElementsAre(ByteRange{one.size(), one.size() + 1000}));
}

TEST_P(RecordReading, FindsTheRecordsAppendedAfterATornOne) {
  EXPECT_THAT(Read(one + two.substr(0, 15) + three + one).payloads, ElementsAre("one", "three", "one"));
}

TEST_P(RecordReading, FindsTheRecordsAfterATornOneThatClaimsMoreThanTheFileHolds) {
  const std::string torn = Framed(std::string(5000, 'z')).substr(0, 100);
  const Reading reading = Read(one + torn + two + three);
  EXPECT_THAT(reading.payloads, ElementsAre("one", "the second record", "three"));
  EXPECT_THAT(reading.outcome.damage, ElementsAre(ByteRange{one.size(), one.size() + torn.size()}));
}

TEST_P(RecordReading, DoesNotTakeARecordInADamagedPayloadForItsOwn) {
  std::string outer = Framed("x" + two);
  outer[kRecordHeaderSize] = 'y';
  EXPECT_THAT(Read(one + outer + three).payloads, ElementsAre("one", "three"));
  EXPECT_THAT(Read(one + outer).payloads, ElementsAre("one"));
}

TEST_P(RecordReading, SurvivesTruncationDuringTheRead) {
  const Reading reading = ReadAll(MemorySource(one + two.substr(0, 20)), 10'000, GetParam());
  EXPECT_THAT(reading.payloads, ElementsAre("one"));
  EXPECT_EQ(reading.outcome.end, one.size());
}

TEST(RecordReader, AHugeClaimedLengthAllocatesNothing) {
  std::string header = Raw(uint64_t{kLongestPayload});
  header += Raw(MaskedCrc32c(header)) + "some bytes";
  const MemorySource source(header);
  std::vector<char> buffer;
  EXPECT_FALSE(RecordReader(source, source.size(), buffer).HasIntactRecordAt(0));
  EXPECT_LE(buffer.size(), header.size() + kCacheLine);
}

TEST(RecordReader, ReportsAFailingDisk) {
  struct FailingSource : ByteSource {
    IoResult<size_t> ReadAt(uint64_t /*offset*/, std::span<char> /*out*/) const override {
      return tl::make_unexpected(std::make_error_code(std::errc::io_error));
    }
  };
  const ReadOutcome outcome = ReadAll(FailingSource(), 100, 64).outcome;
  EXPECT_EQ(outcome.error, std::errc::io_error);
  EXPECT_THAT(outcome.damage, IsEmpty());
}

}  // namespace
}  // namespace tensorglass::test
