#include "store/block.h"

#include <bit>
#include <cassert>
#include <cmath>
#include <cstring>

#include "base/vectorized.h"
#include "store/bit_packing.h"
#include "store/extremes.h"

namespace tensorglass {
namespace {

using Words = std::array<uint64_t, kBlockCapacity>;

struct UnpackedStreams {
  Words values;
  Words step_differences;
  Words time_differences;
  bool values_are_floats;
  bool steps_ascend;
  bool wall_times_ascend;
};

uint64_t BitsOf(double value) { return std::bit_cast<uint64_t>(value); }

// Accumulates with integer operators and no early exit, which lets the compiler use vectors.
TENSORGLASS_VECTORIZED void SplitIntoStreams(std::span<const Point> points, UnpackedStreams& out) {
  uint64_t lost_by_narrowing = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    const auto narrowed = static_cast<float>(points[i].value);
    lost_by_narrowing |= BitsOf(narrowed) ^ BitsOf(points[i].value);
    out.values[i] = std::bit_cast<uint32_t>(narrowed);
  }
  out.values_are_floats = lost_by_narrowing == 0;
  if (!out.values_are_floats) {
    for (size_t i = 0; i < points.size(); ++i) out.values[i] = BitsOf(points[i].value);
  }

  uint64_t steps_back = 0;
  uint64_t times_forward = 0;
  for (size_t i = 1; i < points.size(); ++i) {
    const Point& before = points[i - 1];
    const Point& point = points[i];
    out.step_differences[i - 1] = static_cast<uint64_t>(point.step) - static_cast<uint64_t>(before.step);
    out.time_differences[i - 1] = BitsOf(point.wall_time) - BitsOf(before.wall_time);
    steps_back += static_cast<uint64_t>(point.step < before.step);
    times_forward += static_cast<uint64_t>(point.wall_time >= before.wall_time);
  }
  out.steps_ascend = steps_back == 0;
  out.wall_times_ascend = times_forward == points.size() - 1 && std::isfinite(points.front().wall_time) &&
                          std::isfinite(points.back().wall_time);
}

BlockSummary Summarize(std::span<const Point> points) {
  std::array<double, kBlockCapacity> values;
  double sum = 0;
  uint16_t non_finite = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    values[i] = points[i].value;
    if (std::isfinite(values[i])) [[likely]] {
      sum += values[i];
    } else {
      ++non_finite;
    }
  }
  const auto [lowest_at, highest_at] = FindExtremes({values.data(), points.size()});
  return {.first = points.front(),
          .last = points.back(),
          .lowest = points[lowest_at],
          .highest = points[highest_at],
          .sum = sum,
          .lowest_at = static_cast<uint16_t>(lowest_at),
          .highest_at = static_cast<uint16_t>(highest_at),
          .count = static_cast<uint16_t>(points.size()),
          .non_finite = non_finite};
}

// Unpacks a stream of differences and adds them up from `first`, as bit patterns.
template <class T>
const char* UnpackDifferences(const char* in, T first, std::span<T> out) {
  Words differences;
  in = Unpack(in, {differences.data(), out.size() - 1});
  auto bits = std::bit_cast<uint64_t>(first);
  out[0] = first;
  for (size_t i = 1; i < out.size(); ++i) {
    bits += differences[i - 1];
    out[i] = std::bit_cast<T>(bits);
  }
  return in;
}

}  // namespace

Block::Block(std::span<const Point> points, uint64_t file_offset)
    : summary_(Summarize(points)), file_offset_(file_offset) {
  assert(!points.empty() && points.size() <= kBlockCapacity);
  UnpackedStreams streams;
  SplitIntoStreams(points, streams);
  summary_.steps_ascend = streams.steps_ascend;
  summary_.wall_times_ascend = streams.wall_times_ascend;

  std::array<char, 1 + 3 * MostPackedBytes(kBlockCapacity) + kPackingSlack> packed;
  packed[0] = static_cast<char>(streams.values_are_floats);
  char* end = Pack({streams.values.data(), points.size()}, packed.data() + 1);
  end = Pack({streams.step_differences.data(), points.size() - 1}, end);
  end = Pack({streams.time_differences.data(), points.size() - 1}, end);
  std::memset(end, 0, kPackingSlack);

  const size_t length = end - packed.data() + kPackingSlack;
  auto bytes = std::make_unique_for_overwrite<char[]>(length);
  std::memcpy(bytes.get(), packed.data(), length);
  bytes_ = std::move(bytes);
}

Block Block::Join(const Block& earlier, const Block& later) {
  std::array<Point, kBlockCapacity> points;
  size_t count = 0;
  PointColumns columns;
  for (const Block* block : {&earlier, &later}) {
    block->Decode(columns);
    for (size_t i = 0; i < columns.size; ++i) points.at(count++) = columns[i];
  }
  return Block({points.data(), count}, earlier.file_offset_);
}

void Block::Decode(PointColumns& out) const {
  const char* in = UnpackValues(out);
  in = UnpackDifferences(in, summary_.first.step, std::span(out.steps.data(), size()));
  UnpackDifferences(in, summary_.first.wall_time, std::span(out.wall_times.data(), size()));
}

void Block::DecodeValues(PointColumns& out) const { UnpackValues(out); }

const char* Block::UnpackValues(PointColumns& out) const {
  const size_t count = size();
  out.size = count;
  Words bits;
  const char* end = Unpack(bytes_.get() + 1, {bits.data(), count});
  if (bytes_[0] != 0) {
    for (size_t i = 0; i < count; ++i) out.values[i] = std::bit_cast<float>(static_cast<uint32_t>(bits[i]));
  } else {
    std::memcpy(out.values.data(), bits.data(), count * sizeof(double));
  }
  return end;
}

uint64_t CountPoints(std::span<const Block* const> blocks) {
  uint64_t count = 0;
  for (const Block* block : blocks) count += block->size();
  return count;
}

}  // namespace tensorglass
