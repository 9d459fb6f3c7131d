#include "analysis/scalar_columns.h"

#include <algorithm>

namespace tensorglass {

ScalarColumns::ScalarColumns(std::span<const SeriesKey> keys, bool with_superseded) {
  series_.reserve(keys.size());
  for (const SeriesKey& key : keys) {
    uint64_t& length = lengths_.emplace_back();
    for (const Series::Piece& piece : series_.emplace_back(key.run, key.tag).pieces()) {
      if (piece.superseded && !with_superseded) continue;
      pieces_.push_back(piece);
      length += piece.block->size();
    }
  }
}

size_t ScalarColumns::Fill(const Output& out) {
  PointColumns points;
  size_t filled = 0;
  while (filled < out.steps.size() && next_piece_ < pieces_.size()) {
    const Series::Piece& piece = pieces_[next_piece_];
    piece.block->Decode(points);
    const size_t count = std::min(points.size - given_of_piece_, out.steps.size() - filled);
    std::copy_n(&points.steps[given_of_piece_], count, &out.steps[filled]);
    std::copy_n(&points.wall_times[given_of_piece_], count, &out.wall_times[filled]);
    std::copy_n(&points.values[given_of_piece_], count, &out.values[filled]);
    std::fill_n(&out.superseded[filled], count, piece.superseded);
    filled += count;
    given_of_piece_ += count;
    if (given_of_piece_ == points.size) {
      ++next_piece_;
      given_of_piece_ = 0;
    }
  }
  return filled;
}

}  // namespace tensorglass
