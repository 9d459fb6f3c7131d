// Entries of the index. An input is a list of edits to a sound entry, whose checksums are then made right
// again. So the readers behind the checksums are reached, and no input depends on the layout.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "analysis/reduce.h"
#include "analysis/series.h"
#include "base/crc32c.h"
#include "fuzz/inputs.h"
#include "ingest/file_follower.h"
#include "ingest/index.h"
#include "support/events.h"
#include "support/logs.h"

namespace tensorglass::fuzz {
namespace {

constexpr const char* kFuzzedLog = "events.out.tfevents.1.h";

// One start of the program on the log.
struct FuzzedStart {
  explicit FuzzedStart(const test::TemporaryFolder& folder)
      : index(std::make_shared<Index>(IndexFolder(folder.Path("index")), kDefaultIndexLimit,
                                      /*largest_small_log=*/0)),
        follower(folder.Path(kFuzzedLog), index),
        file(follower.Refresh(scanner, nullptr)) {}
  ~FuzzedStart() { index->Finish(std::chrono::minutes(1)); }

  std::shared_ptr<Index> index;
  TagTable tags;
  ThreadPool pool{1};
  RangeScanner scanner{tags, pool, {.smallest_part = 6000, .largest_part = 6000, .read_size = 16 << 10}};
  FileFollower follower;
  std::shared_ptr<const EventFile> file;
};

struct EntryRecord {
  std::string segment;
  std::string notes;
};

// The real writer's entry for a log of two stretches, with a restart, items and more than one packed group.
class SoundEntry {
 public:
  SoundEntry() {
    folder.Write(kFuzzedLog,
                 test::VersionRecord(100) + test::Steps(0, 139) + test::StartRecord(300, 99) +
                     test::ValueRecord(300, 99, test::TensorValue("t", test::FloatTensor(1), "text")) +
                     test::ScalarRecord(300, 99, 0.25, "y") + test::Steps(99, 119, 301, 0.5));
    for (const FuzzedStart start(folder); const auto& tag : start.file->contents.tags) {
      for (const Block& block : tag->blocks) places_.push_back(block.place());
    }
    path = IndexFolder(folder.Path("index")).List()->at(0).path;
    log_ = ReadIndexHeader(path)->log;
    IndexFile entry(path, log_, DecoderStamp());
    entry.Load([&](const StoredRecord& stored) {
      EntryRecord& record =
          records.emplace_back(std::string(stored.segment_size, '\0'), std::string(stored.notes));
      return entry.Read(stored.segment_offset, record.segment);
    });
    Require(records.size() > 1, "the sound entry has several records");
  }

  void Replace(std::vector<EntryRecord> edited) const {
    std::filesystem::remove(path);
    IndexFile entry(path, log_, DecoderStamp());
    for (size_t i = 0; i < edited.size(); ++i) {
      ResealBlocks(records[i].segment, edited[i]);
      Require(entry.Append(edited[i].segment, edited[i].notes).has_value(), "the entry can be written");
    }
  }

  test::TemporaryFolder folder;
  std::string path;
  std::vector<EntryRecord> records;

 private:
  // A block's checksum is found in the notes by its old value.
  void ResealBlocks(std::string_view sound, EntryRecord& edited) const {
    for (const PackedPlace& place : places_) {
      if (place.offset + place.length > std::min(sound.size(), edited.segment.size())) continue;
      const size_t at = edited.notes.find(test::Raw(place.checksum));
      if (at == std::string::npos || Crc32c(sound.substr(place.offset, place.length)) != place.checksum)
        continue;
      edited.notes.replace(at, sizeof place.checksum,
                           test::Raw(Crc32c(edited.segment.substr(place.offset, place.length))));
    }
  }

  std::string log_;
  std::vector<PackedPlace> places_;
};

enum class EntryEdit { kOverwrite, kAdd, kInsert, kErase, kCount };
// kFile is the sealed file, so an edit there is damage as a disk does it.
enum class EntryPart { kNotes, kSegment, kFile, kCount };

// An edit is its part, its record, its kind, a place of two bytes, a length less one, and so many bytes.
void TakeEdit(std::string_view& input, std::string& bytes) {
  const auto kind = static_cast<EntryEdit>(TakeChoice(input, static_cast<size_t>(EntryEdit::kCount)));
  const size_t low = TakeChoice(input, 256);
  const size_t place = (low + 256 * TakeChoice(input, 256)) % (bytes.size() + 1);
  const size_t length = 1 + TakeChoice(input, 8);
  const std::string_view given = input.substr(0, length);
  input.remove_prefix(given.size());
  if (kind != EntryEdit::kAdd) {
    bytes.replace(place, kind == EntryEdit::kInsert ? 0 : length, kind == EntryEdit::kErase ? "" : given);
  } else if (place < bytes.size() && !given.empty()) {
    bytes[place] = static_cast<char>(bytes[place] + given[0]);
  }
}

void DrawEverySeries(const std::shared_ptr<const EventFile>& file) {
  const auto run = std::make_shared<const Run>(RunId{}, "run", "run", Run::Files{file});
  for (const TagId tag : run->scalar_tags()) {
    const Series series(run, tag);
    const std::vector<const Block*> blocks = series.StandingBlocks();
    test::PointsOf(blocks);
    ReduceLine(blocks, Axis::Step(), Buckets({0, 200}, 1, false), 0);
    ReduceLine(blocks, Axis::SecondsSince(100), Buckets({5, 300}, 8, false), 0.5);
  }
}

void FuzzIndex(std::string_view input) {
  static const SoundEntry kSound;
  std::vector<EntryRecord> records = kSound.records;
  bool is_sealed = false;
  while (!input.empty() && !is_sealed) {
    const auto part = static_cast<EntryPart>(TakeChoice(input, static_cast<size_t>(EntryPart::kCount)));
    EntryRecord& record = records[TakeChoice(input, records.size())];
    is_sealed = part == EntryPart::kFile;
    if (!is_sealed) TakeEdit(input, part == EntryPart::kNotes ? record.notes : record.segment);
  }
  kSound.Replace(std::move(records));
  if (is_sealed) {
    std::string file = ReadFilePart(kSound.path, 0, std::filesystem::file_size(kSound.path)).value();
    TakeEdit(input, file);
    kSound.folder.Write(kSound.path, file);
  }
  const FuzzedStart start(kSound.folder);
  try {
    DrawEverySeries(start.file);
  } catch (const PointsLost&) {  // NOLINT(bugprone-empty-catch): the refusal that a request would get.
  }
}

Seeds IndexSeeds() {
  Seeds seeds;
  for (char part = 0; part < static_cast<char>(EntryPart::kCount); ++part) {
    for (char kind = 0; kind < static_cast<char>(EntryEdit::kCount); ++kind)
      seeds.push_back({part, kind, kind, static_cast<char>(9 + 30 * kind), 0, 0, 64});
  }
  // Spoils each word of a segment in turn: widths, shifts, and differences that its summaries call ascending.
  for (uint16_t place = 0; place < 768; place += 8) {
    const std::string edit = {static_cast<char>(EntryPart::kSegment), 0,
                              static_cast<char>(EntryEdit::kOverwrite)};
    seeds.push_back(edit + test::Raw(place) + '\x07' + std::string(8, '\xe0'));
  }
  return seeds;
}

FUZZ_TARGET(index, FuzzIndex, IndexSeeds);

}  // namespace
}  // namespace tensorglass::fuzz
