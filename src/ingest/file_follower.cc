#include "ingest/file_follower.h"

#include <algorithm>
#include <array>
#include <new>
#include <span>
#include <utility>

#include "ingest/file_position.h"
#include "ingest/index.h"
#include "ingest/indexed_log.h"

namespace tensorglass {
namespace {

// A file that changes without growing was touched or edited in place. Up to this size, reading it again is
// quick enough to be sure; past it, the anchor decides.
constexpr uint64_t kLargestQuickReload = uint64_t{64} << 20;
constexpr size_t kMostDamageRechecked = 64;

template <class T>
IoResult<bool> HasAt(const ByteSource& source, uint64_t offset, T expected) {
  std::array<char, sizeof(T)> bytes{};
  return source.ReadAt(offset, bytes).map([&](size_t count) {
    return count == bytes.size() && Load<T>(bytes.data()) == expected;
  });
}

IoResult<bool> AnchorHolds(const InputFile& file, const std::optional<Anchor>& anchor) {
  return anchor ? HasAt(file, anchor->offset, anchor->checksum) : true;
}

bool HasIntactRecordAt(const InputFile& file, uint64_t offset) {
  std::vector<char> buffer;
  return RecordReader(file, file.status().size, buffer, kRecordHeaderSize).HasIntactRecordAt(offset);
}

// On NFS, bytes can arrive late and out of order, with no change in size or time.
bool IsRepaired(const InputFile& file, std::span<const ByteRange> damage) {
  return std::ranges::any_of(damage.first(std::min(damage.size(), kMostDamageRechecked)),
                             [&](ByteRange range) { return HasIntactRecordAt(file, range.begin); });
}

void Advance(FilePosition& position, const InputFile& file, const Stretch& stretch) {
  const ReadOutcome& outcome = stretch.outcome;
  position.status = file.status();
  position.offset = outcome.end;
  position.tail = outcome.tail;
  if (outcome.anchor) position.anchor = outcome.anchor;
  position.health.Add(stretch);
  if (outcome.error) {  // What follows is unknown, rather than damaged.
    position.tail = Tail::kNone;
    position.health.damaged_tail.reset();
  }
}

}  // namespace

class FileFollower::State {
 public:
  State(std::string path, std::shared_ptr<Index> index, std::string real_path)
      : path_(std::move(path)), index_(std::move(index)), real_path_(std::move(real_path)) {}

  std::shared_ptr<const EventFile> Refresh(RangeScanner& scanner,
                                           const RangeScanner::OnProgress& on_progress);

  const std::string& path() const { return path_; }
  const FilePosition& position() const { return position_; }

 private:
  enum class Verdict : uint8_t { kUnchanged, kReadOn, kStartOver };

  IoResult<Verdict> Restore(const InputFile& file, TagTable& tags,
                            const RangeScanner::OnProgress& on_progress);
  IoResult<Verdict> Compare(const InputFile& file) const;
  Verdict JudgeChange(const FileStatus& now) const;
  void StartOver(TagTable& tags);
  void ReadOn(const InputFile& file, RangeScanner& scanner, const RangeScanner::OnProgress& on_progress);
  std::error_code Scan(const InputFile& file, RangeScanner& scanner,
                       const RangeScanner::OnProgress& on_progress, FileContents& contents);
  void TakeSnapshot(FileContents contents);
  void ReportFailure(std::error_code error);

  const std::string path_;
  const std::shared_ptr<Index> index_;
  std::string real_path_;              // Used only once, since links can change.
  std::optional<IndexedLog> indexed_;  // With an index, once the file has been opened.
  FilePosition position_;
  std::shared_ptr<const EventFile> snapshot_;
  bool has_scanned_ = false;
  bool failed_ = false;
};

std::shared_ptr<const EventFile> FileFollower::State::Refresh(RangeScanner& scanner,
                                                              const RangeScanner::OnProgress& on_progress) {
  const IoResult<InputFile> file = InputFile::Open(path_);
  if (file ? file->status().type != FileType::kRegular : IsMissing(file.error())) {
    if (indexed_) indexed_->Discard();
    indexed_.reset();
    position_ = {};
    return snapshot_ = nullptr;
  }
  if (!file) {
    ReportFailure(file.error());
    return snapshot_;
  }

  try {
    const IoResult<Verdict> verdict =
        index_ && !indexed_ ? Restore(*file, scanner.tags(), on_progress) : Compare(*file);
    if (verdict == Verdict::kStartOver) StartOver(scanner.tags());
    if (!verdict) {
      ReportFailure(verdict.error());
    } else if (*verdict != Verdict::kUnchanged) {
      ReadOn(*file, scanner, on_progress);
    }
  } catch (const std::bad_alloc&) {
    position_ = {};
    ReportFailure(std::make_error_code(std::errc::not_enough_memory));
  }
  return snapshot_;
}

auto FileFollower::State::Restore(const InputFile& file, TagTable& tags,
                                  const RangeScanner::OnProgress& on_progress) -> IoResult<Verdict> {
  std::optional<IndexedLog::Restored> restored =
      indexed_.emplace(index_, path_, tags, std::exchange(real_path_, {})).Restore(file);
  if (!restored) return Verdict::kStartOver;
  position_ = std::move(restored->position);
  const IoResult<Verdict> verdict = Compare(file);
  if (!verdict) {  // It is neither believed nor thrown away, but tried again.
    position_ = {};
    indexed_.reset();
  } else if (*verdict != Verdict::kStartOver) {
    TakeSnapshot(std::move(restored->contents));
    index_->OnRestored(position_.offset);
    if (on_progress) on_progress(*verdict == Verdict::kUnchanged ? file.status().size : position_.offset);
  }
  return verdict;
}

auto FileFollower::State::Compare(const InputFile& file) const -> IoResult<Verdict> {
  if (!position_.status || (indexed_ && indexed_->is_lost())) return Verdict::kStartOver;
  const FileStatus& before = *position_.status;
  const FileStatus& now = file.status();
  if (now.identity != before.identity || now.size < before.size) return Verdict::kStartOver;
  const bool was_cut_short = failed_ || (position_.tail == Tail::kNone && position_.offset < now.size);
  // An object's status names its version.
  if (IsUrl(path_) && now == before) return was_cut_short ? Verdict::kReadOn : Verdict::kUnchanged;

  const IoResult<bool> holds = AnchorHolds(file, position_.anchor);
  if (!holds) return tl::make_unexpected(holds.error());
  if (!*holds || IsRepaired(file, position_.health.damage)) return Verdict::kStartOver;
  if (now != before) return JudgeChange(now);
  const bool completed = position_.tail != Tail::kNone && HasIntactRecordAt(file, position_.offset);
  return completed || was_cut_short ? Verdict::kReadOn : Verdict::kUnchanged;
}

// Of a file whose anchor holds.
auto FileFollower::State::JudgeChange(const FileStatus& now) const -> Verdict {
  const bool edited = now.size == position_.status->size && (now.size <= kLargestQuickReload || IsUrl(path_));
  return edited || !position_.anchor ? Verdict::kStartOver : Verdict::kReadOn;
}

void FileFollower::State::StartOver(TagTable& tags) {
  position_ = {};
  has_scanned_ = false;
  if (!indexed_ || !indexed_->is_begun()) return;
  indexed_->Discard();
  indexed_.emplace(index_, path_, tags);
}

void FileFollower::State::ReadOn(const InputFile& file, RangeScanner& scanner,
                                 const RangeScanner::OnProgress& on_progress) {
  // It may have been edited in place, which the next start must not take on trust.
  if (indexed_ && position_.status && position_.status != file.status() &&
      position_.status->size == file.status().size)
    indexed_->Discard();

  const std::optional<Anchor> anchor = position_.anchor;
  bool replaces = !position_.status;
  FileContents contents = replaces ? FileContents() : snapshot_->contents;
  std::error_code error = Scan(file, scanner, on_progress, contents);
  // Rewritten during the scan. The reads of an object are all of one version.
  if (!IsUrl(path_) && AnchorHolds(file, anchor) == false) {
    StartOver(scanner.tags());
    replaces = true;
    contents = {};
    error = Scan(file, scanner, on_progress, contents);
  }

  if (error && replaces && IsUrl(path_) && snapshot_ && !snapshot_->contents.tags.empty()) {
    position_ = {};  // Through an outage, the earlier version is of more use than a part of this one.
  } else {
    constexpr uint16_t kGzipMagic = 0x8B1F;
    position_.health.is_gzip =
        position_.health.damaged_tail && !position_.health.has_records && HasAt(file, 0, kGzipMagic) == true;
    TakeSnapshot(std::move(contents));
    if (indexed_) indexed_->SaveTailLater(position_, snapshot_);
  }
  if (error) ReportFailure(error);
}

// Adds the rest of the file to `contents`, and to the index. Small growth waits in the tail.
std::error_code FileFollower::State::Scan(const InputFile& file, RangeScanner& scanner,
                                          const RangeScanner::OnProgress& on_progress,
                                          FileContents& contents) {
  const ByteRange rest{position_.offset, file.status().size};
  const bool is_first = !std::exchange(has_scanned_, true);
  const bool saves =
      indexed_ && (is_first || IndexedLog::IsWorthSaving(rest.end - rest.begin, contents.tags.size()));
  if (saves) indexed_->SaveTail(file, position_, contents);

  std::error_code error;
  std::vector<FileAddition> added;
  RangeScanner::Receiver receiver;
  if (saves) receiver.prepare = [&](Stretch& stretch) { indexed_->Prepare(file, stretch); };
  receiver.accept = [&](Stretch stretch) {
    Advance(position_, file, stretch);
    if (saves) indexed_->Save(stretch, position_);
    error = stretch.outcome.error;
    added.push_back(std::move(stretch.contents));
  };
  scanner.Scan(file, rest, on_progress, receiver);
  position_.status = file.status();
  Extend(contents, std::move(added));

  if (indexed_ &&
      IndexedLog::IsWorthSaving(position_.offset - indexed_->saved_offset(), contents.tags.size()))
    indexed_->SaveTail(file, position_, contents);
  return error;
}

void FileFollower::State::TakeSnapshot(FileContents contents) {
  auto snapshot = std::make_shared<EventFile>();
  snapshot->path = path_;
  snapshot->contents = std::move(contents);
  snapshot->findings = position_.health.Findings(path_);
  if (position_.tail == Tail::kIncomplete) snapshot->unfinished_since = position_.status->modified;
  snapshot_ = std::move(snapshot);
  failed_ = false;
}

// What was read before the failure stays.
void FileFollower::State::ReportFailure(std::error_code error) {
  failed_ = true;
  std::vector<Finding> findings = position_.health.Findings(path_);
  findings.push_back(DescribeIoError(path_, error));
  if (snapshot_ && snapshot_->findings == findings) return;
  auto snapshot = std::make_shared<EventFile>(snapshot_ ? *snapshot_ : EventFile{.path = path_});
  snapshot->findings = std::move(findings);
  snapshot_ = std::move(snapshot);
}

FileFollower::FileFollower(std::string path) : FileFollower(std::move(path), ProcessIndex()) {}

FileFollower::FileFollower(std::string path, std::shared_ptr<Index> index, std::string real_path)
    : state_(std::make_unique<State>(std::move(path), std::move(index), std::move(real_path))) {}

FileFollower::FileFollower(FileFollower&&) noexcept = default;
FileFollower& FileFollower::operator=(FileFollower&&) noexcept = default;
FileFollower::~FileFollower() = default;

std::shared_ptr<const EventFile> FileFollower::Refresh(RangeScanner& scanner,
                                                       const RangeScanner::OnProgress& on_progress) {
  return state_->Refresh(scanner, on_progress);
}

std::optional<FileIdentity> FileFollower::identity() const {
  const std::optional<FileStatus>& status = state_->position().status;
  return status ? std::optional(status->identity) : std::nullopt;
}

bool FileFollower::Contains(const FileFollower& other) const {
  const FilePosition& theirs = other.state_->position();
  if (!theirs.anchor || theirs.offset > state_->position().offset) return false;
  const IoResult<InputFile> file = InputFile::Open(state_->path());
  return file && AnchorHolds(*file, theirs.anchor) == true;
}

}  // namespace tensorglass
