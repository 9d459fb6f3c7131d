// Maps a tensor to a picture, in a way that suits it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "live/tensor.h"

namespace tensorglass::live {

// The picture is a grid of panels, one for each index of the wrap axis, or else a single panel. Every axis of
// more than one index has exactly one of the roles below.
struct Layout {
  std::string_view kind;
  // The axes that count through a panel, outermost first, as the digits of a number do.
  std::vector<size_t> rows;
  std::vector<size_t> columns;
  std::optional<size_t> wrap_axis;
  int64_t wrap_columns = 1;
  std::vector<size_t> slice_axes;
  std::optional<size_t> color_axis;
  int64_t height = 1;
  int64_t width = 1;
};

// `flat` asks for plain slices of the last two axes. Empty unless the shape is known and holds a value.
std::optional<Layout> ChooseLayout(const TensorInfo& tensor, bool flat);

int64_t ProductOf(const Shape& shape, const std::vector<size_t>& axes);

}  // namespace tensorglass::live
