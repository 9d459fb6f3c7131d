#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/export.h"
#include "analysis/series.h"

namespace tensorglass {

// Unpacks some series end to end into the caller's columns, in the order of `export`, a part at a time.
class ScalarColumns {
 public:
  // All of one length.
  struct Output {
    std::span<int64_t> steps;
    std::span<double> wall_times;
    std::span<double> values;
    std::span<bool> superseded;
  };

  ScalarColumns(std::span<const SeriesKey> keys, bool with_superseded);
  ScalarColumns(ScalarColumns&&) = default;
  ScalarColumns& operator=(ScalarColumns&&) = default;

  // The number of points in each series.
  const std::vector<uint64_t>& lengths() const { return lengths_; }

  // Goes on from the last call. Returns the number of points given, which fill `out` unless they ran out.
  size_t Fill(const Output& out);

 private:
  std::vector<Series> series_;
  std::vector<uint64_t> lengths_;
  std::vector<Series::Piece> pieces_;  // Their blocks belong to series_.
  size_t next_piece_ = 0;
  size_t given_of_piece_ = 0;
};

}  // namespace tensorglass
