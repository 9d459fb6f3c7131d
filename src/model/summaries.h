// What a summary can hold besides a scalar, the same whichever encoding it came in.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tensorglass {

// An edge may be NaN or infinite, and a bucket may have no width.
struct HistogramBucket {
  double left;
  double right;
  double count;

  bool operator==(const HistogramBucket&) const = default;
};

struct Histogram {
  std::vector<HistogramBucket> buckets;
  // Of the values that were counted. TensorFlow 2 logs neither.
  std::optional<double> sum;
  std::optional<double> sum_of_squares;
};

struct EncodedImage {
  std::string bytes;
  std::string_view format;  // "png", "jpeg", "gif", "bmp" or "webp", going by the bytes. Else empty.
  int64_t width = 0;
  int64_t height = 0;
};

struct AudioClip {
  std::string bytes;  // A WAV file, from every known writer.
  std::string label;
};

// Elements are in row-major order, and there are as many as the shape says.
struct DenseTensor {
  int64_t dtype = 0;  // As TensorFlow numbers them.
  std::vector<int64_t> shape;
  std::string content;               // Of numbers: little-endian, end to end.
  std::vector<std::string> strings;  // Of strings, which may be any bytes.
};

// The first alternative is a null. A list or a structure is kept as its JSON text.
using HparamValue = std::variant<std::monostate, bool, double, std::string>;
using HparamValues = std::map<std::string, HparamValue>;

}  // namespace tensorglass
