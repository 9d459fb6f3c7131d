// What a viewer asks to see of one tensor, and the answer.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "live/layout.h"
#include "live/values.h"

namespace tensorglass::live {

// kRaw is the whole tensor as it lies in memory.
enum class Mode { kValue, kVariance, kChange, kRaw };
inline constexpr std::array<std::string_view, 4> kModeNames = {"value", "variance", "change", "raw"};

inline constexpr int64_t kLongestWindow = 20;
inline constexpr int64_t kMostCellsASide = 2048;

// In the cells of a layout's picture.
struct Region {
  int64_t top = 0;
  int64_t left = 0;
  int64_t height = INT64_MAX;
  int64_t width = INT64_MAX;

  bool operator==(const Region&) const = default;
};

struct View {
  std::string name;
  Mode mode = Mode::kValue;
  int64_t window = 2;
  std::vector<int64_t> slice;
  Region region;
  int64_t most_rows = kMostCellsASide;
  int64_t most_columns = kMostCellsASide;
  bool flat = false;

  bool operator==(const View&) const = default;
  size_t FramesNeeded() const { return mode == Mode::kVariance ? window : mode == Mode::kChange ? 2 : 1; }
};

struct Tile {
  View view;            // With the slice and the region that were used.
  std::string problem;  // If there is one, nothing below holds.
  TensorInfo tensor;
  int64_t step = 0;
  int64_t frames = 1;  // That the mode used.
  Layout layout;
  // A cell stands for bin x bin of the picture's: for NaN among them, else for the farthest from the mean.
  int64_t bin = 1;
  int64_t height = 0;
  int64_t width = 0;
  int64_t planes = 1;
  int64_t type = 0;  // Of `cells`, as TensorFlow numbers them.
  std::string cells;
  Statistics statistics;
};

// `history` is not empty, has one shape and type, and ends with the latest.
Tile DrawTile(const View& view, std::span<const Snapshot> history);

}  // namespace tensorglass::live
