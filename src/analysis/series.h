#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <vector>

#include "analysis/restarts.h"
#include "store/store.h"

namespace tensorglass {

// The scalars of one run and tag, each point judged standing or superseded by the rules in docs/logs.md.
// They are judged anew for each query, since a later write to any of the run's files can change the verdict.
class Series {
 public:
  // Consecutive points with the same verdict.
  struct Piece {
    const Block* block;
    size_t file;     // Among the run's files.
    size_t attempt;  // The number of restart markers before it in its file.
    bool superseded;
  };

  // Empty if the run has no scalars under the tag.
  Series(SharedRun run, TagId tag);
  Series(Series&&) = default;
  Series& operator=(Series&&) = default;

  const Run& run() const { return *run_; }

  // In the order written: file by file in name order, and by offset.
  const std::vector<Piece>& pieces() const { return pieces_; }

  std::vector<const Block*> StandingBlocks() const;
  uint64_t CountSuperseded() const;

 private:
  void AddPieces(Piece whole, std::optional<int64_t> superseded_from);

  SharedRun run_;
  std::vector<Piece> pieces_;
  std::list<Block> split_blocks_;  // The parts of blocks that a restart cuts through.
};

}  // namespace tensorglass
