// A frame's bytes, which are the same in its file and over HTTP. docs/live.md describes them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "live/messages.h"

namespace tensorglass::live {

std::string EncodeFrame(const FrameHeading& heading, std::span<const Tile> tiles);

struct DecodedTile {
  std::string name;
  std::string problem;  // If there is one, nothing below holds.
  TensorInfo tensor;
  int64_t step = 0;
  int64_t planes = 0;
  int64_t height = 0;
  int64_t width = 0;
  int64_t type = 0;
  bool is_raw = false;
  std::string_view cells;  // Within the frame's bytes, and as many as the sizes say.
};

struct DecodedFrame {
  std::string id;
  std::string session;
  std::vector<DecodedTile> tiles;
};

Result<DecodedFrame> DecodeFrame(std::string_view bytes);

}  // namespace tensorglass::live
