#include "ingest/indexed_log.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/crc32c.h"
#include "base/hash.h"
#include "ingest/event_scanner.h"
#include "ingest/index.h"
#include "ingest/index_notes.h"

namespace tensorglass {

struct IndexPart {
  std::shared_ptr<const Segment> segment;
  uint64_t fingerprint = 0;
  std::string contents;  // Encoded.
};

namespace {

constexpr uint64_t kSampleSize = 4096;
constexpr uint64_t kSamplesPerStretch = 4;
constexpr size_t kMostStretchesSampled = 16;

// Each start on a growing log adds a stretch. When so many small ones have gathered, they are read again as
// one.
constexpr size_t kMostSmallStretches = 8;
constexpr size_t kMostSmallRemoteStretches = 64;

// Tells a file that has grown from one that was rewritten with the same last record. For an object that would
// cost requests. A small file's matters only once it has outgrown being read again, and takes one sample.
uint64_t Fingerprint(const std::string& path, const InputFile& file, ByteRange range, bool is_small) {
  if (IsUrl(path)) return 0;
  std::array<char, kSamplesPerStretch * kSampleSize> buffer;
  const auto checksum = [&](uint64_t offset, uint64_t length) {
    return Crc32c({buffer.data(), file.ReadAt(offset, {buffer.data(), length}).value_or(0)});
  };
  const uint64_t length = range.end - range.begin;
  if (length <= buffer.size()) return checksum(range.begin, length);
  if (is_small) return checksum(range.begin, kSampleSize);
  uint64_t fingerprint = 0;
  for (uint64_t i = 0; i < kSamplesPerStretch; ++i) {
    const uint64_t offset = range.begin + (length - kSampleSize) * i / (kSamplesPerStretch - 1);
    fingerprint = CombineHashes(fingerprint, checksum(offset, kSampleSize));
  }
  return fingerprint;
}

struct LoadedStretch {
  uint64_t record_offset;
  Checkpoint checkpoint;
  FileAddition contents;
  std::shared_ptr<const Segment> segment;  // May be null.
};

// Null if they are to stay where they are.
Segment::Bytes BringIntoMemory(IndexFile& entry, const StoredRecord& record) {
  if (!KeepsPointsInMemory() || IsOverdrawn(MemoryShare::kScalars)) return nullptr;
  auto bytes = std::make_shared<SegmentBytes>(record.segment_size);
  return entry.Read(record.segment_offset, {bytes->data(), record.segment_size}) ? bytes : nullptr;
}

// Bytes in memory are not checked again.
bool IsSoundInMemory(const FileAddition& contents, const Segment& segment) {
  const Segment::Bytes bytes = segment.bytes();
  const auto is_sound = [&](const Block& block) {
    return Crc32c(bytes->view().substr(block.place().offset, block.place().length)) == block.place().checksum;
  };
  return !bytes || std::ranges::all_of(contents.tags, [&](const TagContents& tag) {
    return std::ranges::all_of(tag.blocks, is_sound);
  });
}

// Those that were read from the file as it is now need no check. The others do, even if a server has since
// followed the file to its present size, since it looked only at what was added.
bool SamplesHold(const std::string& path, const InputFile& file, std::span<const LoadedStretch> stretches,
                 uint64_t largest_small_log) {
  const size_t samples = std::min(stretches.size(), kMostStretchesSampled);
  for (size_t i = 0; i < samples; ++i) {
    const Checkpoint& sampled =
        stretches[i * (stretches.size() - 1) / std::max<size_t>(1, samples - 1)].checkpoint;
    if (sampled.position.status == file.status()) continue;
    if (!IsUrl(path) && file.status().size <= largest_small_log) return false;
    const bool was_small = sampled.position.status->size <= largest_small_log;
    if (Fingerprint(path, file, {sampled.begin, sampled.position.offset}, was_small) != sampled.fingerprint)
      return false;
  }
  return true;
}

// Damage may have been repaired anywhere within it.
bool MayHaveOnlyGrown(const InputFile& file, const FilePosition& position) {
  return file.status().identity == position.status->identity && file.status().size > position.status->size &&
         position.health.damage.empty();
}

// The last few, that together are not worth saving.
size_t CountSmallStretches(std::span<const LoadedStretch> stretches) {
  const uint64_t end = stretches.back().checkpoint.position.offset;
  const size_t tags = stretches.back().contents.tags.size();
  return std::ranges::count_if(stretches, [&](const LoadedStretch& stretch) {
    return !IndexedLog::IsWorthSaving(end - stretch.checkpoint.begin, tags);
  });
}

}  // namespace

// The log and its entry, for as long as any segment of theirs lasts. Thread-safe.
class IndexedLog::Source : public std::enable_shared_from_this<Source> {
 public:
  Source(const std::shared_ptr<Index>& index, std::string log, TagTable& table, std::string real_path = {})
      : path(std::move(log)),
        entry(index->EntryFor(path, std::move(real_path))),
        tags(table),
        index_(index),
        largest_small_log_(index->largest_small_log()) {}

  // `file_size` is the size at the time of the scan, on which the handling of damage depends.
  std::unique_ptr<const Segment::Origin> OriginOf(ByteRange range, uint64_t file_size,
                                                  const SeriesKeys& keys) {
    return std::make_unique<Origin>(shared_from_this(), range, file_size, keys);
  }

  IndexPart Prepare(const InputFile& file, ByteRange range, uint64_t file_size, FileAddition& contents) {
    const Gathered gathered =
        GatherBlocks(contents, [&](const SeriesKeys& keys) { return OriginOf(range, file_size, keys); });
    if (!entry || entry->is_closed()) return {gathered.segment};
    return {gathered.segment, Fingerprint(path, file, range, file_size <= largest_small_log_),
            EncodeContents(contents, gathered.shape, tags)};
  }

  void Save(uint64_t begin, IndexPart part, const FilePosition& position) {
    part.contents.insert(0, EncodeCheckpoint({begin, part.fingerprint, position}));
    if (const std::shared_ptr<Index> index = index_.lock())
      index->Add(entry, std::move(part.segment), std::move(part.contents));
  }

  FileAddition SaveTail(const InputFile& file, uint64_t begin, const FilePosition& position,
                        const FileContents& contents) {
    FileAddition tail = CopyTail(contents, begin);
    Save(begin, Prepare(file, {begin, position.offset}, position.status->size, tail), position);
    return tail;
  }

  void Discard() const {
    if (entry) entry->Remove();
  }

  const std::string path;
  const std::shared_ptr<IndexFile> entry;  // May be null.
  TagTable& tags;                          // Only while the IndexedLog lasts.
  std::atomic<bool> is_lost = false;

 private:
  class Origin final : public Segment::Origin {
   public:
    Origin(std::shared_ptr<Source> source, ByteRange range, uint64_t file_size, const SeriesKeys& keys)
        : source_(std::move(source)), range_(range), file_size_(file_size), keys_(keys.begin(), keys.end()) {}

    Segment::Bytes Rebuild() const override {
      const IoResult<InputFile> file = InputFile::Open(source_->path);
      if (!file) Fail(file.error().message());
      file->WillRead(range_.begin, range_.end - range_.begin);
      TagTable own_tags;
      EventScanner scanner(own_tags);
      RecordReader reader(*file, file_size_, scanner.read_buffer());
      const Stretch stretch = scanner.Scan(reader, range_);
      if (Segment::Bytes bytes = GatherAgain(stretch.contents, keys_)) return bytes;
      if (stretch.outcome.error) Fail(stretch.outcome.error.message());
      source_->is_lost = true;
      source_->Discard();
      Fail("it has changed");
    }

    void OnRebuilt(const std::shared_ptr<const Segment>& segment) const override {
      if (const std::shared_ptr<Index> index = source_->index_.lock()) index->OnRebuilt(segment);
    }

   private:
    [[noreturn]] void Fail(std::string_view cause) const {
      throw PointsLost(
          fmt::format("Points of {} are gone from the index, and cannot be read from the file: {}. "
                      "Try again.",
                      source_->path, cause));
    }

    const std::shared_ptr<Source> source_;
    const ByteRange range_;
    const uint64_t file_size_;
    const OutlineVector<uint64_t> keys_;
  };

  const std::weak_ptr<Index> index_;  // Weak, since its queue holds segments.
  const uint64_t largest_small_log_;
};

IndexedLog::IndexedLog(std::shared_ptr<Index> index, std::string path, TagTable& tags, std::string real_path)
    : index_(std::move(index)),
      source_(std::make_shared<Source>(index_, std::move(path), tags, std::move(real_path))) {}

IndexedLog::~IndexedLog() {
  try {
    if (const std::function<void()> save_tail = index_->ExchangeLastWords(this, nullptr)) save_tail();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next start reads the tail again.
  }
}

std::optional<IndexedLog::Restored> IndexedLog::Restore(const InputFile& file) {
  if (!source_->entry) return std::nullopt;
  std::vector<LoadedStretch> stretches;
  index_->Load(*source_->entry, [&](const StoredRecord& record) {
    std::string_view notes = record.notes;
    std::optional<Checkpoint> checkpoint = DecodeCheckpoint(notes);
    if (!checkpoint ||
        checkpoint->begin != (stretches.empty() ? 0 : stretches.back().checkpoint.position.offset))
      return false;
    FileStatus& status = *checkpoint->position.status;
    status.identity.device = file.status().identity.device;  // It changes with each mount.
    std::shared_ptr<const Segment> segment;
    std::optional<FileAddition> contents =
        DecodeContents(notes, record.segment_size, source_->tags, [&](const SegmentShape& shape) {
          return segment = std::make_shared<const Segment>(
                     BringIntoMemory(*source_->entry, record),
                     SegmentHome{source_->entry, record.segment_offset}, record.segment_size,
                     source_->OriginOf({checkpoint->begin, checkpoint->position.offset}, status.size,
                                       shape.keys));
        });
    if (!contents || (segment && !IsSoundInMemory(*contents, *segment))) return false;
    stretches.push_back({record.offset, std::move(*checkpoint), std::move(*contents), std::move(segment)});
    return true;
  });
  if (stretches.empty()) return std::nullopt;

  const FilePosition& last = stretches.back().checkpoint.position;
  const bool has_changed = last.status != file.status();
  if ((has_changed && !MayHaveOnlyGrown(file, last)) ||
      !SamplesHold(source_->path, file, stretches, index_->largest_small_log())) {
    source_->Discard();
    source_ = std::make_shared<Source>(index_, source_->path, source_->tags);
    return std::nullopt;
  }
  size_t unused = 0;
  if (has_changed) {
    const size_t small = CountSmallStretches(stretches);
    if (small >= (IsUrl(source_->path) ? kMostSmallRemoteStretches : kMostSmallStretches)) unused = small;
  }
  for (; unused > 0; --unused, stretches.pop_back()) source_->entry->RewindTo(stretches.back().record_offset);
  if (stretches.empty()) return std::nullopt;

  Restored restored{std::move(stretches.back().checkpoint.position)};
  std::vector<FileAddition> additions;
  additions.reserve(stretches.size());
  for (LoadedStretch& stretch : stretches) {
    additions.push_back(std::move(stretch.contents));
    if (stretch.segment && stretch.segment->bytes()) index_->Add(nullptr, stretch.segment, {});
  }
  Extend(restored.contents, std::move(additions));
  saved_offset_ = restored.position.offset;
  return restored;
}

bool IndexedLog::is_lost() const { return source_->is_lost; }

void IndexedLog::Discard() {
  index_->ExchangeLastWords(this, nullptr);
  source_->Discard();
}

bool IndexedLog::IsWorthSaving(uint64_t bytes, size_t tags) {
  constexpr uint64_t kBytesPerTag = uint64_t{12} << 10;  // Some 200 points.
  return bytes >= std::clamp<uint64_t>(tags * kBytesPerTag, uint64_t{256} << 10, uint64_t{32} << 20);
}

void IndexedLog::Prepare(const InputFile& file, Stretch& stretch) const {
  if (stretch.outcome.end == stretch.begin) return;
  stretch.index_part = std::make_shared<IndexPart>(
      source_->Prepare(file, {stretch.begin, stretch.outcome.end}, file.status().size, stretch.contents));
}

void IndexedLog::Save(Stretch& stretch, const FilePosition& position) {
  if (!stretch.index_part) return;
  saved_offset_ = position.offset;
  source_->Save(stretch.begin, std::move(*stretch.index_part), position);
}

void IndexedLog::SaveTail(const InputFile& file, const FilePosition& position, FileContents& contents) {
  if (position.offset == saved_offset_) return;
  index_->ExchangeLastWords(this, nullptr);
  const uint64_t begin = std::exchange(saved_offset_, position.offset);
  ReplaceTail(contents, source_->SaveTail(file, begin, position, contents));
}

void IndexedLog::SaveTailLater(const FilePosition& position, std::shared_ptr<const EventFile> snapshot) {
  if (position.offset == saved_offset_ || !source_->entry || source_->entry->is_closed()) return;
  index_->ExchangeLastWords(
      this, [source = source_, begin = saved_offset_, position, snapshot = std::move(snapshot)] {
        // If the file has been replaced since, the next start finds that the position is stale.
        if (const IoResult<InputFile> file = InputFile::Open(source->path))
          source->SaveTail(*file, begin, position, snapshot->contents);
      });
}

}  // namespace tensorglass
