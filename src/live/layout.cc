#include "live/layout.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace tensorglass::live {
namespace {

constexpr int64_t kLongestUnwrappedVector = 32;
constexpr int64_t kLargestGuessedKernel = 11;

std::vector<size_t> AxesBefore(size_t end) {
  std::vector<size_t> axes(end);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

// Some four times as wide as high, in rows of a power of two so that an index is easy to read off.
Layout AsVector(const Shape& shape, size_t axis, std::vector<size_t> slice_axes) {
  const int64_t size = shape[axis];
  const auto wide = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(2 * std::sqrt(size))));
  return {.kind = "vector",
          .wrap_axis = axis,
          .wrap_columns = std::min(size, std::max(wide, kLongestUnwrappedVector)),
          .slice_axes = std::move(slice_axes)};
}

Layout AsSlices(const Shape& shape) {
  const size_t rank = shape.size();
  if (rank == 0) return {.kind = "matrix"};
  if (rank == 1) return AsVector(shape, 0, {});
  if (shape[rank - 2] == 1) return AsVector(shape, rank - 1, AxesBefore(rank - 2));
  if (shape[rank - 1] == 1) return AsVector(shape, rank - 2, AxesBefore(rank - 2));
  return {.kind = "matrix", .rows = {rank - 2}, .columns = {rank - 1}, .slice_axes = AxesBefore(rank - 2)};
}

// A tile for each pair of channels. A 3-D kernel is sliced by depth, and a 1-D one has tiles of one row.
Layout AsKernel(const Shape& shape, Channels channels) {
  const size_t rank = shape.size();
  const size_t outer = channels == Channels::kFirst ? 0 : rank - 2;
  const size_t last_spatial = channels == Channels::kFirst ? rank - 1 : rank - 3;
  Layout layout{.kind = "kernel", .rows = {outer}, .columns = {outer + 1, last_spatial}};
  if (rank >= 4) layout.rows.push_back(last_spatial - 1);
  if (rank == 5) layout.slice_axes = {last_spatial - 2};
  return layout;
}

// One example, with a panel for each channel. A volume is sliced by depth too.
Layout AsChannels(const Shape& shape, Channels channels) {
  const size_t rank = shape.size();
  const size_t axis = channels == Channels::kFirst ? 1 : rank - 1;
  const size_t across = channels == Channels::kFirst ? rank - 1 : rank - 2;
  const double aspect = static_cast<double>(shape[across - 1]) / static_cast<double>(shape[across]);
  const auto square = static_cast<int64_t>(std::ceil(std::sqrt(static_cast<double>(shape[axis]) * aspect)));
  Layout layout{.kind = "channels",
                .rows = {across - 1},
                .columns = {across},
                .wrap_axis = axis,
                .wrap_columns = std::clamp<int64_t>(square, 1, shape[axis]),
                .slice_axes = {0}};
  if (rank == 5) layout.slice_axes.push_back(across - 2);
  return layout;
}

Layout AsImage(const Shape& shape) {
  const auto is_color = [](int64_t size) { return size == 3 || size == 4; };
  if (shape.size() == 2) return {.kind = "image", .rows = {0}, .columns = {1}};
  if (shape.size() != 3) return AsSlices(shape);
  if (shape[2] == 1) return {.kind = "image", .rows = {0}, .columns = {1}};
  if (is_color(shape[2])) return {.kind = "image", .rows = {0}, .columns = {1}, .color_axis = 2};
  if (is_color(shape[0])) return {.kind = "image", .rows = {1}, .columns = {2}, .color_axis = 0};
  return AsSlices(shape);
}

// Which end of the shape looks like a kernel's small square, if either.
Channels GuessKernel(const Shape& shape) {
  if (shape.size() != 4) return Channels::kUnknown;
  const auto is_window = [&](size_t axis) {
    return shape[axis] == shape[axis + 1] && shape[axis] <= kLargestGuessedKernel;
  };
  if (is_window(0) && (!is_window(2) || shape[0] <= shape[2])) return Channels::kLast;
  return is_window(2) ? Channels::kFirst : Channels::kUnknown;
}

// Images are mostly square, and channels otherwise few or a power of two.
Channels GuessActivations(const Shape& shape) {
  if (shape.size() != 4) return Channels::kUnknown;
  if (shape[1] == shape[2] && shape[2] != shape[3]) return Channels::kLast;
  return shape[2] == shape[3] ? Channels::kFirst : Channels::kUnknown;
}

Layout Suit(const TensorInfo& tensor, const Shape& shape) {
  const size_t rank = shape.size();
  if (tensor.source == Source::kFrames) return AsImage(shape);
  if (rank < 3 || rank > 5) return AsSlices(shape);

  const bool is_told = tensor.channels != Channels::kUnknown;
  if (tensor.source != Source::kActivations) {
    const Channels order = is_told && tensor.source != Source::kArrays ? tensor.channels : GuessKernel(shape);
    // Of rank 3, attention's weights are as common as kernels, and have no short axis for a window.
    const bool has_window = rank > 3 || shape[order == Channels::kFirst ? 2 : 0] <= kLargestGuessedKernel;
    if (order != Channels::kUnknown && has_window) return AsKernel(shape, order);
    if (tensor.source != Source::kArrays) return AsSlices(shape);
  }
  const Channels order = is_told ? tensor.channels : GuessActivations(shape);
  return rank > 3 && order != Channels::kUnknown ? AsChannels(shape, order) : AsSlices(shape);
}

}  // namespace

std::optional<size_t> CountValues(const Shape& shape) {
  constexpr int64_t kMost = int64_t{1} << 44;
  int64_t count = 1;
  for (const int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(count, size, &count) || count > kMost) return std::nullopt;
  }
  return count;
}

int64_t ProductOf(const Shape& shape, const std::vector<size_t>& axes) {
  int64_t product = 1;
  for (const size_t axis : axes) product *= shape[axis];
  return product;
}

std::optional<Layout> ChooseLayout(const TensorInfo& tensor, bool flat) {
  if (!tensor.shape || CountValues(*tensor.shape).value_or(0) == 0) return std::nullopt;
  const Shape& shape = *tensor.shape;
  Layout layout = flat ? AsSlices(shape) : Suit(tensor, shape);
  const int64_t panels = layout.wrap_axis ? shape[*layout.wrap_axis] : 1;
  layout.height = ProductOf(shape, layout.rows) * ((panels + layout.wrap_columns - 1) / layout.wrap_columns);
  layout.width = ProductOf(shape, layout.columns) * layout.wrap_columns;
  return layout;
}

}  // namespace tensorglass::live
