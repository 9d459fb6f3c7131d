#include "live/tile.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <type_traits>

#include "base/vectorized.h"
#include "formats/dtype.h"

namespace tensorglass::live {
namespace {

int64_t DivideUp(int64_t count, int64_t divisor) { return (count + divisor - 1) / divisor; }

// Finds a picture's cells in the tensor. A cell's offset is the sum of its row's and its column's.
class Addresses {
 public:
  Addresses(const Shape& shape, const Layout& layout)
      : shape_(shape),
        layout_(layout),
        strides_(shape.size(), 1),
        panel_height_(ProductOf(shape, layout.rows)),
        panel_width_(ProductOf(shape, layout.columns)) {
    for (size_t axis = shape.size(); axis > 1; --axis)
      strides_[axis - 2] = strides_[axis - 1] * shape[axis - 1];
  }

  int64_t Stride(std::optional<size_t> axis) const { return axis ? strides_[*axis] : 0; }

  int64_t OfRow(int64_t row) const {
    return row / panel_height_ * layout_.wrap_columns * Stride(layout_.wrap_axis) +
           OfDigits(layout_.rows, row % panel_height_);
  }

  int64_t OfColumn(int64_t column) const {
    return column / panel_width_ * Stride(layout_.wrap_axis) +
           OfDigits(layout_.columns, column % panel_width_);
  }

  // The last row of panels may end early.
  int64_t WidthOfRow(int64_t row) const {
    if (!layout_.wrap_axis) return layout_.width;
    const int64_t panels_left = shape_[*layout_.wrap_axis] - row / panel_height_ * layout_.wrap_columns;
    return std::min(panels_left, layout_.wrap_columns) * panel_width_;
  }

 private:
  int64_t OfDigits(const std::vector<size_t>& axes, int64_t number) const {
    int64_t offset = 0;
    for (size_t i = axes.size(); i > 0; --i) {
      offset += number % shape_[axes[i - 1]] * strides_[axes[i - 1]];
      number /= shape_[axes[i - 1]];
    }
    return offset;
  }

  const Shape& shape_;
  const Layout& layout_;
  std::vector<int64_t> strides_;
  int64_t panel_height_;
  int64_t panel_width_;
};

// Clamps the view to the tensor, and chooses the bin. The region starts and ends on a multiple of it, so
// that cells keep their values while the view pans.
void Fit(Tile& tile) {
  const Layout& layout = tile.layout;
  const Shape& shape = *tile.tensor.shape;
  View& view = tile.view;
  view.slice.resize(layout.slice_axes.size());
  for (size_t i = 0; i < view.slice.size(); ++i)
    view.slice[i] = std::clamp<int64_t>(view.slice[i], 0, shape[layout.slice_axes[i]] - 1);

  Region& region = view.region;
  region.top = std::clamp<int64_t>(region.top, 0, layout.height - 1);
  region.left = std::clamp<int64_t>(region.left, 0, layout.width - 1);
  region.height = std::clamp<int64_t>(region.height, 1, layout.height - region.top);
  region.width = std::clamp<int64_t>(region.width, 1, layout.width - region.left);
  tile.bin = std::max(DivideUp(region.height, view.most_rows), DivideUp(region.width, view.most_columns));
  const auto widen = [bin = tile.bin](int64_t& start, int64_t& size, int64_t limit) {
    const int64_t end = std::min(DivideUp(start + size, bin) * bin, limit);
    start -= start % bin;
    size = end - start;
  };
  widen(region.top, region.height, layout.height);
  widen(region.left, region.width, layout.width);
  tile.height = DivideUp(region.height, tile.bin);
  tile.width = DivideUp(region.width, tile.bin);
  tile.planes = layout.color_axis ? shape[*layout.color_axis] : 1;
}

// As integers, the bits of a distance order finite values below infinity, and that below NaN.
template <class Real>
auto RankOf(Real value, Real half_mean) {
  return std::bit_cast<std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>>(
      std::abs(value / 2 - half_mean));
}

template <class Real>
TENSORGLASS_VECTORIZED void KeepFarther(const Real* __restrict row, int64_t count, Real half_mean,
                                        Real* __restrict kept) {
  for (int64_t i = 0; i < count; ++i)
    kept[i] = RankOf(row[i], half_mean) > RankOf(kept[i], half_mean) ? row[i] : kept[i];
}

// Reads some neighbouring columns of the picture, a row at a time.
template <class Real>
class Stripe {
 public:
  Stripe(const Real* values, const Addresses& addresses, int64_t left, int64_t width)
      : values_(values), addresses_(addresses), left_(left), gathered_(width) {
    for (int64_t column = left; column < left + width; ++column)
      offsets_.push_back(addresses.OfColumn(column));
    is_contiguous_ = std::ranges::adjacent_find(offsets_, [](int64_t a, int64_t b) { return b != a + 1; }) ==
                     offsets_.end();
  }

  // Without the padding, so a later row is never longer. It lasts until the next call.
  std::span<const Real> Row(int64_t row) {
    const auto count =
        static_cast<size_t>(std::clamp<int64_t>(addresses_.WidthOfRow(row) - left_, 0, std::ssize(offsets_)));
    if (count == 0) return {};
    const Real* const source = values_ + addresses_.OfRow(row);
    if (is_contiguous_) return {source + offsets_.front(), count};
    for (size_t i = 0; i < count; ++i) gathered_[i] = source[offsets_[i]];
    return {gathered_.data(), count};
  }

 private:
  const Real* values_;
  const Addresses& addresses_;
  int64_t left_;
  std::vector<int64_t> offsets_;
  std::vector<Real> gathered_;
  bool is_contiguous_;
};

// Keeps for each cell the value that ranks highest: first down the columns, which vectorises, then across.
template <class Real>
void ReducePlane(const Real* values, const Addresses& addresses, const Tile& tile, Real* cells) {
  const Region& region = tile.view.region;
  const int64_t bin = tile.bin;
  const int64_t stripe_width = DivideUp(1 << 14, bin) * bin;  // Keeps the table of columns small.
  const auto half_mean = static_cast<Real>(tile.statistics.mean / 2);
  std::vector<Real> kept;
  for (int64_t left = 0; left < region.width; left += stripe_width) {
    Stripe stripe(values, addresses, region.left + left, std::min(stripe_width, region.width - left));
    for (int64_t top = 0; top < region.height; top += bin) {
      Real* out = cells + top / bin * tile.width + left / bin;
      const std::span<const Real> first = stripe.Row(region.top + top);
      if (bin == 1) {
        std::ranges::copy(first, out);
        continue;
      }
      kept.assign(first.begin(), first.end());
      for (int64_t row = top + 1; row < std::min(top + bin, region.height); ++row) {
        const std::span<const Real> next = stripe.Row(region.top + row);
        KeepFarther(next.data(), std::ssize(next), half_mean, kept.data());
      }
      for (int64_t start = 0; start < std::ssize(kept); start += bin) {
        int64_t best = start;
        for (int64_t i = start + 1; i < std::min(start + bin, std::ssize(kept)); ++i)
          best += (i - best) *
                  (RankOf(kept[i], half_mean) > RankOf(kept[best], half_mean));  // No branch to mispredict.
        *out++ = kept[best];
      }
    }
  }
}

template <class Real>
void Draw(std::span<const Snapshot> history, Tile& tile) {
  std::vector<Real> storage;
  const std::span<const Real> values = tile.view.mode == Mode::kVariance ? VarianceOf(history, storage)
                                       : tile.view.mode == Mode::kChange ? ChangeOf(history, storage)
                                                                         : ValuesOf(history.back(), storage);
  tile.statistics = StatisticsOf(values);

  const Addresses addresses(*tile.tensor.shape, tile.layout);
  const Real* start = values.data();
  for (size_t i = 0; i < tile.view.slice.size(); ++i)
    start += tile.view.slice[i] * addresses.Stride(tile.layout.slice_axes[i]);
  const int64_t plane_size = tile.height * tile.width;
  tile.cells.resize(tile.planes * plane_size * sizeof(Real));
  auto* const cells = reinterpret_cast<Real*>(tile.cells.data());
  for (int64_t plane = 0; plane < tile.planes; ++plane)
    ReducePlane(start + plane * addresses.Stride(tile.layout.color_axis), addresses, tile,
                &cells[plane * plane_size]);
  tile.type = sizeof(Real) == 4 ? 1 : 2;
}

}  // namespace

Tile DrawTile(const View& view, std::span<const Snapshot> history) {
  history = history.last(std::min(history.size(), view.FramesNeeded()));
  const Snapshot& latest = history.back();
  Tile tile{.view = view, .tensor = latest.info, .step = latest.step, .frames = std::ssize(history)};
  if (view.mode == Mode::kRaw) {
    tile.type = latest.type;
    tile.height = 1;
    tile.width = static_cast<int64_t>(latest.count);
    tile.cells.assign(latest.bytes.get(), latest.count * FindNumberType(latest.type).value().bytes);
    return tile;
  }
  const std::optional<Layout> layout = ChooseLayout(latest.info, view.flat);
  if (!layout) return {.view = view, .problem = "It holds no values."};
  if (view.mode != Mode::kValue && history.size() < 2)
    return {.view = view, .problem = "Waiting for a second frame."};
  tile.layout = *layout;
  Fit(tile);
  if (NeedsDoubles(latest.type)) {
    Draw<double>(history, tile);
  } else {
    Draw<float>(history, tile);
  }
  return tile;
}

}  // namespace tensorglass::live
