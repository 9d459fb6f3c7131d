#include "analysis/series.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>

namespace tensorglass {
namespace {

std::optional<int64_t> Lower(std::optional<int64_t> a, std::optional<int64_t> b) {
  if (!a || !b) return a ? a : b;
  return std::min(*a, *b);
}

// Restarts at places of some ordered kind, able to tell the lowest step of all those after a given place.
template <class Place>
class Restarts {
 public:
  struct Restart {
    Place place;
    int64_t step;
  };

  explicit Restarts(std::vector<Restart> restarts) : restarts_(std::move(restarts)) {
    std::ranges::sort(restarts_, {}, &Restart::place);
    for (size_t i = restarts_.size(); i-- > 1;) {
      restarts_[i - 1].step = std::min(restarts_[i - 1].step, restarts_[i].step);
    }
  }

  size_t CountUpTo(const Place& place) const {
    return std::ranges::upper_bound(restarts_, place, {}, &Restart::place) - restarts_.begin();
  }

  std::optional<int64_t> LowestStepAfter(const Place& place) const {
    const size_t next = CountUpTo(place);
    return next < restarts_.size() ? std::optional(restarts_[next].step) : std::nullopt;
  }

 private:
  std::vector<Restart> restarts_;  // Each step is the lowest from that restart on.
};

std::span<const Block> BlocksOf(const FileContents& file, TagId tag) {
  const TagContents* contents = file.Find(tag);
  return contents != nullptr ? std::span(contents->blocks) : std::span<const Block>();
}

// A job that died at step 900 and resumed from a checkpoint of step 800 logs 800 to 900 twice. It may say so
// with a marker; if not, the first step of its new file tells.
Restarts<Moment> RestartsAcrossFiles(const Run& run, TagId tag) {
  std::vector<Restarts<Moment>::Restart> restarts;
  for (size_t file = 0; file < run.files().size(); ++file) {
    const FileContents& contents = run.files()[file]->contents;
    for (const RestartMarker& marker : contents.markers) {
      if (std::isfinite(marker.wall_time)) restarts.push_back({{marker.wall_time, file}, marker.step});
    }
    const std::span<const Block> blocks = BlocksOf(contents, tag);
    if (blocks.empty()) continue;
    const bool is_marked = !contents.markers.empty() && contents.markers[0].offset <= blocks[0].file_offset();
    if (!is_marked) restarts.push_back({LifetimeOf(run, file).start, blocks[0].summary().first.step});
  }
  return Restarts<Moment>(std::move(restarts));
}

Restarts<uint64_t> RestartsWithin(const FileContents& file) {
  std::vector<Restarts<uint64_t>::Restart> restarts;
  restarts.reserve(file.markers.size());
  for (const RestartMarker& marker : file.markers) restarts.push_back({marker.offset, marker.step});
  return Restarts<uint64_t>(std::move(restarts));
}

}  // namespace

Lifetime LifetimeOf(const Run& run, size_t file) {
  const FileContents& contents = run.files()[file]->contents;
  const TimeSpan span = contents.span.value_or(TimeSpan{});
  double end = std::max(span.start, span.end);
  for (const RestartMarker& marker : contents.markers) {
    if (std::isfinite(marker.wall_time)) end = std::max(end, marker.wall_time);
  }
  return {{span.start, file}, {end, file}};
}

Series::Series(SharedRun run, TagId tag) : run_(std::move(run)) {
  if (!run_->HasScalars(tag)) return;
  const Restarts<Moment> across_files = RestartsAcrossFiles(*run_, tag);
  for (size_t file = 0; file < run_->files().size(); ++file) {
    const FileContents& contents = run_->files()[file]->contents;
    const Restarts<uint64_t> within_file = RestartsWithin(contents);
    const std::optional<int64_t> by_later_files = across_files.LowestStepAfter(LifetimeOf(*run_, file).end);
    for (const Block& block : BlocksOf(contents, tag)) {
      AddPieces({&block, file, within_file.CountUpTo(block.file_offset()), false},
                Lower(by_later_files, within_file.LowestStepAfter(block.file_offset())));
    }
  }
}

void Series::AddPieces(Piece whole, std::optional<int64_t> superseded_from) {
  const auto is_superseded = [&](const Point& point) {
    return superseded_from && point.step >= *superseded_from;
  };
  const BlockSummary& summary = whole.block->summary();
  if (!superseded_from ||
      (summary.steps_ascend && is_superseded(summary.first) == is_superseded(summary.last))) {
    whole.superseded = is_superseded(summary.first);
    pieces_.push_back(whole);
    return;
  }

  PointColumns columns;
  whole.block->Decode(columns);
  PointColumns alike;
  for (size_t i = 0; i < columns.size; ++i) {
    alike.Append(columns[i]);
    if (i + 1 < columns.size && is_superseded(columns[i + 1]) == is_superseded(columns[i])) continue;
    const Block& part = split_blocks_.emplace_back(alike, whole.block->file_offset());
    pieces_.push_back({&part, whole.file, whole.attempt, is_superseded(columns[i])});
    alike.size = 0;
  }
}

std::vector<const Block*> Series::StandingBlocks() const {
  std::vector<const Block*> blocks;
  for (const Piece& piece : pieces_) {
    if (!piece.superseded) blocks.push_back(piece.block);
  }
  return blocks;
}

uint64_t Series::CountSuperseded() const {
  uint64_t count = 0;
  for (const Piece& piece : pieces_) count += piece.superseded ? piece.block->size() : 0;
  return count;
}

}  // namespace tensorglass
