// However a file is cut into appends, parts and starts of the program, the store holds the same.
// GTEST_RANDOM_SEED=N begins at seed N, to repeat a failure or to try further seeds.
#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "ingest/file_follower.h"
#include "ingest/index.h"
#include "support/logs.h"
#include "support/random_log.h"

namespace tensorglass::test {
namespace {

constexpr const char* kCutName = "events.out.tfevents.1.h";

// All that the store has of a file, but for how it is divided into blocks and chunks.
struct Held {
  Rows rows;
  std::vector<std::string> facts;
};

// Queries trust the summary in place of the points.
void ExpectTrueSummary(const BlockSummary& summary, std::vector<Point> points) {
  EXPECT_EQ(summary.first, points.front());
  EXPECT_EQ(summary.last, points.back());
  EXPECT_EQ(summary.steps_ascend, std::ranges::is_sorted(points, {}, &Point::step));
  if (summary.non_finite < summary.count) {
    EXPECT_EQ(summary.lowest, points.at(summary.lowest_at));
    EXPECT_EQ(summary.highest, points.at(summary.highest_at));
  }
  const auto is_not_finite = [](const Point& point) { return !std::isfinite(point.value); };
  EXPECT_EQ(summary.non_finite, std::erase_if(points, is_not_finite));
  if (points.empty()) return;
  EXPECT_EQ(summary.lowest.value, std::ranges::min(points, {}, &Point::value).value);
  EXPECT_EQ(summary.highest.value, std::ranges::max(points, {}, &Point::value).value);
}

void AddPoints(Held& held, const std::string& name, const TagContents& tag, const FileContents& file) {
  for (const Block* block : PointersTo(tag.blocks)) {
    const std::vector<Point> points = PointsOf(std::span(&block, 1));
    ExpectTrueSummary(block->summary(), points);
    const size_t attempt = std::ranges::count_if(
        file.markers, [&](const RestartMarker& marker) { return marker.offset <= block->file_offset(); });
    std::vector<Row>& rows = held.rows["points of " + name];
    for (const Point& point : points) rows.push_back(PointRow(point, attempt));
  }
}

void AddItems(Held& held, const std::string& name, const TagContents& tag) {
  for (const ItemSeries& series : tag.items) {
    std::vector<Row>& rows = held.rows["items of " + name + ": " + series.plugin];
    for (const auto& chunk : series.chunks) {
      for (const Item& item : *chunk) {
        rows.push_back(PlaceRow(item.step, item.wall_time, item.record_offset, item.value_index));
        held.facts.push_back(fmt::format("{} bytes at {}", item.payload_length, item.record_offset));
      }
    }
  }
}

Held HeldOf(const EventFile& file, const TagTable& tags) {
  Held held;
  const FileContents& contents = file.contents;
  for (const RestartMarker& marker : contents.markers)
    held.rows["markers"].push_back(PlaceRow(marker.step, marker.wall_time, marker.offset));
  for (const auto& tag : contents.tags) {
    const std::string name(tags.Name(tag->tag));
    AddPoints(held, name, *tag, contents);
    AddItems(held, name, *tag);
    const TagLabels labels = tag->labels ? *tag->labels : TagLabels();
    held.facts.push_back(fmt::format("{} is of '{}', scalar: {}, '{}', '{}'", name, tag->first_plugin,
                                     tag->declares_scalars, labels.display_name, labels.description));
  }
  if (contents.version_time) held.facts.push_back(fmt::format("version at {}", *contents.version_time));
  if (contents.span)
    held.facts.push_back(fmt::format("from {} to {}", contents.span->start, contents.span->end));
  if (file.unfinished_since) held.facts.emplace_back("unfinished");
  for (const Finding& finding : file.findings)
    held.facts.push_back(fmt::format("{}: {}", finding.problem.code, finding.message));
  std::ranges::sort(held.facts);  // Tags get their ids in the order in which threads meet them.
  return held;
}

template <class T>
void ExpectSameList(std::string_view what, const std::vector<T>& found, const std::vector<T>& expected) {
  const auto [ours, theirs] = std::ranges::mismatch(found, expected);
  if (ours == found.end() && theirs == expected.end()) return;
  ADD_FAILURE() << what << " differ at number " << ours - found.begin() << ": found "
                << (ours == found.end() ? "no more" : testing::PrintToString(*ours)) << ", expected "
                << (theirs == expected.end() ? "no more" : testing::PrintToString(*theirs));
}

void ExpectSameRows(Rows found, const Rows& expected) {
  for (const auto& [name, rows] : expected) ExpectSameList(name, found[name], rows);
  for (const auto& [name, rows] : found) EXPECT_TRUE(expected.contains(name)) << name << " were not logged";
}

// One start of the program, which follows one file.
class Reading {
 public:
  Reading(const std::string& path, size_t threads, RangeScanner::Limits limits,
          std::shared_ptr<Index> index = nullptr)
      : index_(std::move(index)), pool_(threads), scanner_(tags_, pool_, limits), follower_(path, index_) {}
  ~Reading() { EXPECT_TRUE(!index_ || index_->Finish(std::chrono::seconds(60))); }

  void Refresh() { follower_.Refresh(scanner_, nullptr); }
  Held Look() { return HeldOf(*follower_.Refresh(scanner_, nullptr), tags_); }

 private:
  const std::shared_ptr<Index> index_;
  TagTable tags_;
  ThreadPool pool_;
  RangeScanner scanner_;
  FileFollower follower_;
};

// One seed's log, and the chances that decide how it is cut.
class Trial {
 public:
  explicit Trial(uint32_t seed)
      : log(MakeRandomLog(seed, seed % 2 == 0 ? Damage::kNone : Damage::kUnambiguous)), random_(seed) {}

  uint64_t Below(uint64_t bound) { return random_() % bound; }
  std::string path() const { return folder.Path(kCutName); }

  // From a few records to the whole file, in at most some hundred parts.
  RangeScanner::Limits AnyLimits() {
    const uint64_t part = 20 + (log.bytes.size() >> Below(9)) + Below(50);
    return {.smallest_part = part,
            .largest_part = part,
            .part_bytes_per_tag = 0,
            .read_size = size_t{16} << Below(14)};
  }

  // Each is the file's size after one append. Half lie at or near the end of a record.
  std::vector<uint64_t> AnyCuts(size_t count) {
    std::vector<uint64_t> cuts = {log.bytes.size()};
    while (cuts.size() < count) {
      uint64_t cut = Below(2) == 0 ? Below(log.bytes.size()) : log.record_ends[Below(log.record_ends.size())];
      for (uint64_t burst = 1 + Below(3); burst > 0; --burst, cut += 1 + Below(14))
        cuts.push_back(std::min<uint64_t>(cut, log.bytes.size()));
    }
    std::ranges::sort(cuts);
    return cuts;
  }

  void GrowTo(uint64_t size) {
    folder.Append(kCutName, log.bytes.substr(written_, size - written_));
    written_ = size;
  }

  Held PlainPass() const { return Reading(path(), 1, {}).Look(); }

  std::shared_ptr<Index> OpenIndex() const {
    return std::make_shared<Index>(IndexFolder(folder.Path("index")), kDefaultIndexLimit,
                                   /*largest_small_log=*/0);
  }

  const RandomLog log;
  const TemporaryFolder folder;

 private:
  std::mt19937_64 random_;
  uint64_t written_ = 0;
};

void ExpectSame(const Held& found, const Held& expected) {
  ExpectSameRows(found.rows, expected.rows);
  ExpectSameList("facts", found.facts, expected.facts);
}

void ForSeeds(uint32_t count, const std::function<void(Trial&)>& check) {
  const auto first = static_cast<uint32_t>(testing::GTEST_FLAG(random_seed));
  for (uint32_t seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Trial trial(seed);
    check(trial);
  }
}

TEST(Cutting, OnePlainPassFindsWhatWasLogged) {
  ForSeeds(16, [](Trial& trial) {
    trial.GrowTo(trial.log.bytes.size());
    ExpectSameRows(trial.PlainPass().rows, trial.log.rows);
  });
}

TEST(Cutting, AnyAppendsGiveTheSameStore) {
  ForSeeds(12, [](Trial& trial) {
    Reading reading(trial.path(), 2, trial.AnyLimits());
    for (const uint64_t cut : trial.AnyCuts(size_t{4} << trial.Below(7))) {
      trial.GrowTo(cut);
      reading.Refresh();
    }
    ExpectSame(reading.Look(), trial.PlainPass());
  });
}

TEST(Cutting, AnyStartsBetweenAppendsGiveTheSameStore) {
  uint64_t starts_from_the_index = 0;
  ForSeeds(12, [&](Trial& trial) {
    std::optional<Reading> reading;
    for (const uint64_t cut : trial.AnyCuts(size_t{4} << trial.Below(4))) {
      if (trial.Below(3) == 0) reading.reset();
      trial.GrowTo(cut);
      const std::shared_ptr<Index> index = reading ? nullptr : trial.OpenIndex();
      if (index) reading.emplace(trial.path(), 2, trial.AnyLimits(), index);
      reading->Refresh();
      if (index) starts_from_the_index += index->Count().files_restored;
    }
    const Held expected = trial.PlainPass();
    ExpectSame(reading->Look(), expected);
    reading.reset();

    const std::shared_ptr<Index> index = trial.OpenIndex();
    Reading last(trial.path(), 1, {}, index);
    last.Refresh();
    // With the entry emptied, the blocks must be made again from the log, just as they were packed.
    if (trial.Below(2) == 0)
      std::filesystem::resize_file(IndexFolder(trial.folder.Path("index")).List()->at(0).path, 0);
    ExpectSame(last.Look(), expected);
    EXPECT_EQ(index->Count().files_restored, 1);
  });
  EXPECT_GT(starts_from_the_index, 0);
}

TEST(ConcurrentCutting, AnyPartsAmongThreadsGiveTheSameStore) {
  ForSeeds(10, [](Trial& trial) {
    trial.GrowTo(trial.log.bytes.size());
    ExpectSame(Reading(trial.path(), 4, trial.AnyLimits()).Look(), trial.PlainPass());
    // Here damage falls anywhere, payloads that hold records included, so only the plain pass tells what is
    // left.
    for (uint64_t count = 1 + trial.Below(12); count > 0; --count) {
      const std::string junk(1 + trial.Below(uint64_t{1} << trial.Below(10)),
                             trial.Below(2) == 0 ? '\0' : '?');
      trial.folder.Overwrite(kCutName, trial.Below(trial.log.bytes.size()), junk);
    }
    ExpectSame(Reading(trial.path(), 3, trial.AnyLimits()).Look(), trial.PlainPass());
  });
}

// A scanner keeps what it has learnt of tags from one file to the next, where they have other encodings.
TEST(ConcurrentCutting, FilesThatShareThreadsDoNotAffectEachOther) {
  const TemporaryFolder folder;
  std::map<std::string, Rows> expected;
  ForSeeds(8, [&](Trial& trial) {
    const std::string run = std::to_string(expected.size());
    folder.Write(run + "/" + kCutName, trial.log.bytes);
    expected[run] = trial.log.rows;
  });
  Store store;
  LoadInto(store, folder.Roots());
  ASSERT_EQ(store.Runs().size(), expected.size());
  for (const SharedRun& run : store.Runs()) {
    SCOPED_TRACE("the first seed plus " + run->name());
    ExpectSameRows(HeldOf(*run->files().at(0), store.tags()).rows, expected.at(run->name()));
  }
}

}  // namespace
}  // namespace tensorglass::test
