#include "formats/media/palette.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <unordered_map>

namespace tensorglass {
namespace {

constexpr size_t kMostColors = 256;
// Colours that agree in the top bits of each channel form a cell, which is never split.
constexpr int kCellBits = 6;

std::optional<IndexedPixels> IndexExactly(std::span<const uint8_t> pixels) {
  IndexedPixels result;
  std::unordered_map<int, uint8_t> index_of;
  for (size_t at = 0; at < pixels.size(); at += 3) {
    const Rgb color = {pixels[at], pixels[at + 1], pixels[at + 2]};
    const auto [entry, is_new] = index_of.try_emplace(color[0] << 16 | color[1] << 8 | color[2],
                                                      static_cast<uint8_t>(result.palette.size()));
    if (is_new && result.palette.size() == kMostColors) return std::nullopt;
    if (is_new) result.palette.push_back(color);
    result.indices.push_back(entry->second);
  }
  return result;
}

size_t CellOf(const uint8_t* pixel) {
  size_t cell = 0;
  for (int channel = 0; channel < 3; ++channel) cell = cell << kCellBits | pixel[channel] >> (8 - kCellBits);
  return cell;
}

struct Cell {
  size_t id = 0;
  double pixels = 0;
  std::array<double, 3> sums = {};
};

// Cells that will share a colour.
struct Box {
  explicit Box(std::span<Cell> its_cells) : cells(its_cells) {
    double pixels = 0;
    for (const Cell& cell : cells) {
      pixels += cell.pixels;
      for (int channel = 0; channel < 3; ++channel) mean[channel] += cell.sums[channel];
    }
    for (int channel = 0; channel < 3; ++channel) {
      mean[channel] /= pixels;
      double channel_error = 0;
      for (const Cell& cell : cells) {
        const double distance = cell.sums[channel] / cell.pixels - mean[channel];
        channel_error += cell.pixels * distance * distance;
      }
      if (channel_error > error) std::tie(error, widest) = std::pair(channel_error, channel);
    }
  }

  std::span<Cell> cells;
  std::array<double, 3> mean = {};
  int widest = 0;    // The channel with the greatest squared error,
  double error = 0;  // and that error.
};

// Splits the worst box at its mean until the palette is full.
std::vector<Box> SplitIntoBoxes(std::span<Cell> cells) {
  std::vector<Box> boxes = {Box(cells)};
  while (boxes.size() < kMostColors) {
    Box& worst = *std::ranges::max_element(boxes, {}, &Box::error);
    if (worst.error == 0) break;
    const std::span<Cell> upper = std::ranges::partition(worst.cells, [&](const Cell& cell) {
      return cell.sums[worst.widest] / cell.pixels < worst.mean[worst.widest];
    });
    if (upper.empty() || upper.size() == worst.cells.size()) {
      worst.error = 0;  // It was only rounding.
      continue;
    }
    worst = Box(worst.cells.first(worst.cells.size() - upper.size()));
    boxes.emplace_back(upper);
  }
  return boxes;
}

}  // namespace

IndexedPixels ReduceColors(std::span<const uint8_t> pixels) {
  if (std::optional<IndexedPixels> exact = IndexExactly(pixels)) return std::move(*exact);

  constexpr size_t kCells = size_t{1} << (3 * kCellBits);
  std::vector<Cell> cells(kCells);
  for (size_t at = 0; at < pixels.size(); at += 3) {
    const size_t id = CellOf(&pixels[at]);
    cells[id].id = id;
    ++cells[id].pixels;
    for (int channel = 0; channel < 3; ++channel) cells[id].sums[channel] += pixels[at + channel];
  }
  std::erase_if(cells, [](const Cell& cell) { return cell.pixels == 0; });

  IndexedPixels result;
  std::vector<uint8_t> index_of_cell(kCells);
  for (const Box& box : SplitIntoBoxes(cells)) {
    for (const Cell& cell : box.cells) index_of_cell[cell.id] = static_cast<uint8_t>(result.palette.size());
    Rgb& color = result.palette.emplace_back();
    std::ranges::transform(box.mean, color.begin(),
                           [](double level) { return static_cast<uint8_t>(std::lround(level)); });
  }
  for (size_t at = 0; at < pixels.size(); at += 3)
    result.indices.push_back(index_of_cell[CellOf(&pixels[at])]);
  return result;
}

}  // namespace tensorglass
