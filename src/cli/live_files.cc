#include "cli/live_files.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "analysis/debug/slices.h"
#include "cli/console.h"
#include "cli/users_file.h"
#include "formats/media/media_encoder.h"
#include "formats/tensor_decoder.h"
#include "live/frame.h"

namespace tensorglass::cli {
namespace {

using live::DecodedTile;
using Color = std::array<double, 3>;

std::vector<double> ValuesOf(const DecodedTile& tile) {
  return ElementsAsDoubles({.dtype = tile.type, .content = std::string(tile.cells)})
      .value_or(std::vector<double>());
}

Result<std::string> EncodeNpy(const DecodedTile& tile) {
  if (live::CountValues(*tile.tensor.shape) != static_cast<size_t>(tile.planes * tile.height * tile.width))
    return Failure("The trainer's frame is malformed. Try again.");
  return debug::EncodeNpy({tile.type, *tile.tensor.shape, std::string(tile.cells)});
}

// Grey from least to greatest; or, with both signs, blue through white at zero to red.
Color ColorOf(double value, double min, double max) {
  constexpr Color kNan = {0, 200, 80};
  constexpr Color kInfinity = {255, 200, 0};
  if (!std::isfinite(value)) return std::isnan(value) ? kNan : kInfinity;
  if (min >= 0 || max <= 0) {
    const double level = max > min ? 255 * (value - min) / (max - min) : 128;
    return {level, level, level};
  }
  const double share = std::abs(value) / std::max(-min, max);
  Color color = value < 0 ? Color{30, 90, 170} : Color{180, 30, 45};
  for (double& level : color) level = 255 + share * (level - 255);
  return color;
}

Result<std::string> EncodePicture(const DecodedTile& tile) {
  const std::vector<double> values = ValuesOf(tile);
  if (values.empty()) return Failure("The trainer's frame is malformed. Try again.");
  double min = std::numeric_limits<double>::infinity();
  double max = -min;
  for (const double value : values) {
    if (std::isfinite(value)) std::tie(min, max) = std::pair(std::min(min, value), std::max(max, value));
  }
  const int64_t plane = tile.height * tile.width;
  const double brightest = tile.tensor.dtype == "uint8" || max > 1 ? 255 : 1;
  const auto color_at = [&](int64_t cell) {
    if (tile.planes < 3) return ColorOf(values[cell], min, max);
    Color color;
    for (int channel = 0; channel < 3; ++channel)
      color[channel] = 255 * values[channel * plane + cell] / brightest;
    return color;
  };
  // A custom frame keeps its own pixels. Other small pictures are enlarged, so that a cell can be seen.
  constexpr int64_t kLeastSide = 512;
  const bool is_frame = tile.tensor.source == live::Source::kFrames;
  const int64_t zoom = is_frame ? 1 : std::max<int64_t>(1, kLeastSide / std::max(tile.height, tile.width));
  std::vector<uint8_t> pixels;
  for (int64_t row = 0; row < tile.height * zoom; ++row) {
    for (int64_t column = 0; column < tile.width * zoom; ++column) {
      for (const double level : color_at(row / zoom * tile.width + column / zoom))
        pixels.push_back(static_cast<uint8_t>(level > 0 ? std::round(std::min(level, 255.0)) : 0));
    }
  }
  return EncodePng(pixels, static_cast<int>(tile.height * zoom), static_cast<int>(tile.width * zoom), 3);
}

}  // namespace

Result<void> SaveTile(std::string_view frame, const std::string& path, bool as_png) {
  const Result<live::DecodedFrame> decoded = live::DecodeFrame(frame);
  if (!decoded || decoded->tiles.empty()) return Failure("The trainer's frame is malformed. Try again.");
  const DecodedTile& tile = decoded->tiles.front();
  if (!tile.problem.empty())
    return Failure(fmt::format("\"{}\" cannot be saved. {}", tile.name, tile.problem));
  const Result<std::string> file = as_png ? EncodePicture(tile) : EncodeNpy(tile);
  if (!file) return Failure(file.error());
  if (Result<void> saved = SaveUsersFile(path, *file); !saved) return saved;
  PrintMessage(fmt::format("Saved {} at step {} to {}", tile.name, tile.step, path));
  return {};
}

}  // namespace tensorglass::cli
