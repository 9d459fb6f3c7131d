#include "analysis/lines.h"

#include <algorithm>
#include <span>
#include <utility>

namespace tensorglass {
namespace {

struct FilePieces {
  Lifetime lifetime;
  std::span<const Series::Piece> pieces;
};

std::vector<FilePieces> FilesByStart(const Series& series) {
  std::vector<FilePieces> files;
  const std::vector<Series::Piece>& pieces = series.pieces();
  for (auto first = pieces.begin(); first != pieces.end();) {
    const auto last = std::ranges::upper_bound(first, pieces.end(), first->file, {}, &Series::Piece::file);
    files.push_back({LifetimeOf(series.run(), first->file), {first, last}});
    first = last;
  }
  std::ranges::sort(files, {}, [](const FilePieces& file) { return file.lifetime.start; });
  return files;
}

bool SameAttempt(const Series::Piece* earlier, const Series::Piece& piece) {
  return earlier != nullptr && earlier->file == piece.file && earlier->attempt == piece.attempt;
}

struct Writer {
  Moment end;
  Line standing;
  const Series::Piece* last_piece = nullptr;
  // Since its last standing point.
  bool restarted = false;
  bool lost_points = false;

  void AddStanding(const Block& block) {
    standing.blocks.push_back(&block);
    if (restarted) standing.restarts.push_back({block.summary().first, lost_points});
    restarted = lost_points = false;
  }
};

}  // namespace

std::vector<Line> LinesOf(const Series& series) {
  std::vector<Writer> writers;
  std::vector<Line> lines;
  const Series::Piece* last_superseded = nullptr;
  for (const FilePieces& file : FilesByStart(series)) {
    auto writer = std::ranges::find_if(writers, [&](const Writer& w) { return w.end < file.lifetime.start; });
    if (writer == writers.end())
      writer = writers.insert(
          writer, {.standing = {.writer = writers.size(), .first_file = file.lifetime.start.file}});
    writer->end = file.lifetime.end;

    for (const Series::Piece& piece : file.pieces) {
      writer->restarted |= writer->last_piece != nullptr && !SameAttempt(writer->last_piece, piece);
      writer->last_piece = &piece;
      if (piece.superseded) {
        if (!SameAttempt(last_superseded, piece))
          lines.push_back({writer->standing.writer, true, piece.file});
        lines.back().blocks.push_back(piece.block);
        last_superseded = &piece;
        writer->lost_points = true;
      } else {
        writer->AddStanding(*piece.block);
      }
    }
  }
  for (Writer& writer : writers) {
    if (!writer.standing.blocks.empty()) lines.push_back(std::move(writer.standing));
  }
  return lines;
}

}  // namespace tensorglass
