// A tensor as a trainer lists it, and as it was at one step.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tensorglass::live {

enum class Source { kVariables, kGradients, kActivations, kArrays, kFrames };
inline constexpr std::array<std::string_view, 5> kSourceNames = {"variables", "gradients", "activations",
                                                                 "arrays", "frames"};

// kFirst is PyTorch's order of axes: [out, in, h, w] and [n, c, h, w]. kLast is TensorFlow's.
enum class Channels { kUnknown, kFirst, kLast };
inline constexpr std::array<std::string_view, 3> kChannelsNames = {"unknown", "first", "last"};

using Shape = std::vector<int64_t>;

struct TensorInfo {
  std::string name;
  Source source = Source::kArrays;
  std::optional<Shape> shape;  // A size that is not known is -1.
  std::string dtype;           // For people to read. Empty if it is not known.
  Channels channels = Channels::kUnknown;

  bool operator==(const TensorInfo&) const = default;
};

// Empty if a size is not known, or if no memory could hold so many.
std::optional<size_t> CountValues(const Shape& shape);

struct Snapshot {
  TensorInfo info;   // With its whole shape.
  int64_t type = 0;  // Of `bytes`, as TensorFlow numbers them. It is real.
  int64_t step = 0;
  size_t count = 0;
  std::shared_ptr<const char> bytes;  // Aligned for any type.
};

template <class Enum, size_t kCount>
std::optional<Enum> FindNamed(const std::array<std::string_view, kCount>& names, std::string_view name) {
  for (size_t i = 0; i < kCount; ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace tensorglass::live
