#include "analysis/series.h"

#include <span>
#include <utility>

namespace tensorglass {
namespace {

std::span<const Block> BlocksOf(const FileContents& file, TagId tag) {
  const TagContents* contents = file.Find(tag);
  return contents != nullptr ? std::span(contents->blocks) : std::span<const Block>();
}

}  // namespace

Series::Series(SharedRun run, TagId tag) : run_(std::move(run)) {
  if (!run_->HasScalars(tag)) return;
  const Run::Files& files = run_->files();
  const RestartJudge judge(*run_, [&](size_t file) -> std::optional<RestartJudge::FirstValue> {
    const std::span<const Block> blocks = BlocksOf(files[file]->contents, tag);
    if (blocks.empty()) return std::nullopt;
    return {{blocks[0].file_offset(), blocks[0].summary().first.step}};
  });
  for (size_t file = 0; file < files.size(); ++file) {
    for (const Block& block : BlocksOf(files[file]->contents, tag)) {
      const auto [attempt, superseded_from] = judge.Judge(file, block.file_offset());
      AddPieces({&block, file, attempt, false}, superseded_from);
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
