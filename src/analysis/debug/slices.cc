#include "analysis/debug/slices.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <optional>

#include <fmt/format.h>

#include "base/text.h"
#include "formats/dtype.h"

namespace tensorglass::debug {
namespace {

constexpr std::string_view kEllipsis = "...";

struct Range {
  int64_t start = 0;
  int64_t step = 1;
  int64_t count = 0;
  bool keeps_axis = true;
};

std::string_view Trim(std::string_view text) {
  while (!text.empty() && std::isspace(static_cast<unsigned char>(text.front())) != 0) text.remove_prefix(1);
  while (!text.empty() && std::isspace(static_cast<unsigned char>(text.back())) != 0) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts(std::ranges::count(text, separator) + 1);
  for (std::string_view& part : parts) part = Trim(TakeUntil(text, separator));
  return parts;
}

// As Python's slice.indices.
Range Clip(std::optional<int64_t> first, std::optional<int64_t> last, int64_t stride, int64_t size) {
  const int64_t step = std::clamp(stride, -size - 1, size + 1);
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = size + lowest;
  const auto bound = [&](int64_t index) {
    return std::clamp(index < 0 ? index + size : index, lowest, highest);
  };
  const int64_t start = first ? bound(*first) : (step > 0 ? lowest : highest);
  const int64_t stop = last ? bound(*last) : (step > 0 ? highest : lowest);
  const int64_t distance = step > 0 ? stop - start : start - stop;
  return {start, step, distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0};
}

// A failure is a clause.
Result<Range> ParseRange(std::string_view item, size_t axis, int64_t size) {
  const std::vector<std::string_view> parts = Split(item, ':');
  std::array<std::optional<int64_t>, 3> numbers;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i < numbers.size()) numbers[i] = ParseNumber<int64_t>(parts[i]);
    if (i >= numbers.size() || (!numbers[i] && (!parts[i].empty() || parts.size() == 1)))
      return Failure(fmt::format("\"{}\" is neither an integer nor a range", item));
  }
  const auto [first, last, stride] = numbers;
  if (stride == 0) return Failure("a step cannot be 0");
  if (parts.size() > 1) return Clip(first, last, stride.value_or(1), size);
  if (*first < -size || *first >= size)
    return Failure(fmt::format("index {} is outside axis {}, whose size is {}", *first, axis, size));
  return Range{*first < 0 ? *first + size : *first, 1, 1, false};
}

Result<std::vector<Range>> ParseRanges(std::string_view slice, const std::vector<int64_t>& shape) {
  slice = Trim(slice);
  if (slice.starts_with('[') && slice.ends_with(']')) slice = Trim(slice.substr(1, slice.size() - 2));
  std::vector<std::string_view> items = Split(slice, ',');
  if (items.back().empty()) items.pop_back();
  const auto ellipses = std::ranges::count(items, kEllipsis);
  if (ellipses > 1) return Failure("it may have only one \"...\"");
  const size_t given = items.size() - ellipses;
  if (given > shape.size())
    return Failure(fmt::format("it indexes {} axes, and the tensor has {}", given, shape.size()));
  auto gap = std::ranges::find(items, kEllipsis);
  if (gap != items.end()) gap = items.erase(gap);
  items.insert(gap, shape.size() - given, ":");

  std::vector<Range> ranges;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Result<Range> range = ParseRange(items[axis], axis, shape[axis]);
    if (!range) return Failure(range.error());
    ranges.push_back(*range);
  }
  return ranges;
}

}  // namespace

size_t ElementCount(const DenseTensor& tensor) {
  const std::optional<NumberType> type = FindNumberType(tensor.dtype);
  return type ? tensor.content.size() / type->bytes : 0;
}

double ElementAt(const DenseTensor& tensor, size_t position) {
  const NumberType type = FindNumberType(tensor.dtype).value();
  uint64_t bits = 0;
  std::memcpy(&bits, &tensor.content[position * type.bytes], type.bytes);
  return type.to_double(bits);
}

std::vector<int64_t> IndexAt(const std::vector<int64_t>& shape, size_t position) {
  std::vector<int64_t> index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
    index[axis] = static_cast<int64_t>(position % shape[axis]);
  return index;
}

Result<DenseTensor> Slice(const DenseTensor& tensor, std::string_view slice) {
  const std::optional<NumberType> type = FindNumberType(tensor.dtype);
  if (!type)
    return Failure(fmt::format("It holds {}, and only numbers can be shown.", TypeName(tensor.dtype)));
  const Result<std::vector<Range>> ranges = ParseRanges(slice, tensor.shape);
  if (!ranges)
    return Failure(EscapeInvalidUtf8(fmt::format(
        "The slice {} is wrong: {}. Write it as in NumPy, such as [0, 2:8, ...].", slice, ranges.error())));

  DenseTensor part{.dtype = tensor.dtype};
  std::vector<int64_t> jumps(ranges->size());  // In the tensor's elements, for one step along each range.
  int64_t position = 0;
  size_t count = 1;
  for (const Range& range : *ranges) {
    if (range.keeps_axis) part.shape.push_back(range.count);
    count *= range.count;
  }
  if (count == 0) return part;
  for (int64_t axis = std::ssize(*ranges) - 1, stride = 1; axis >= 0; stride *= tensor.shape[axis--]) {
    jumps[axis] = (*ranges)[axis].step * stride;
    position += (*ranges)[axis].start * stride;
  }
  part.content.reserve(count * type->bytes);
  std::vector<int64_t> index(ranges->size());
  for (size_t done = 0; done < count; ++done) {
    part.content.append(tensor.content, position * type->bytes, type->bytes);
    for (size_t axis = index.size(); axis-- > 0;) {
      position += jumps[axis];
      if (++index[axis] < (*ranges)[axis].count) break;
      position -= std::exchange(index[axis], 0) * jumps[axis];
    }
  }
  return part;
}

}  // namespace tensorglass::debug
