// The values that SummaryWriter takes besides numbers and arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tensorglass/array_view.h"

namespace tensorglass {

// When a value was logged. A bare step converts to one.
struct Stamp {
  Stamp(int64_t at_step = 0, std::optional<double> at_time = std::nullopt)
      : step(at_step), wall_time(at_time) {}

  int64_t step;
  std::optional<double> wall_time;  // Unix seconds. Empty means now.
};

enum class ScalarForm {
  kSimple,         // A float32 that every tool reads.
  kFloat32Tensor,  // As TensorFlow 2 writes it.
  kFloat64Tensor,  // Exact. TensorBoard shows it only with --load_fast=false.
};

struct HistogramOptions {
  // Ascending. Values outside them are not counted. Empty means TensorFlow's: each a tenth above the last.
  std::vector<double> edges;
  // If not 0, every `buckets / max_buckets` neighbours are joined.
  size_t max_buckets = 0;
};

struct HistogramCounts {
  double min = 0;
  double max = 0;
  double count = 0;
  double sum = 0;
  double sum_squares = 0;
  std::vector<double> right_edges;
  std::vector<double> bucket_counts;  // One for each edge.
};

// Each array is [batch, n, 3].
struct Mesh {
  ArrayView vertices;
  std::optional<ArrayView> faces = std::nullopt;   // Indices of vertices. Without them it is a point cloud.
  std::optional<ArrayView> colors = std::nullopt;  // From 0 to 255, one for each vertex.
  std::string json_config = "{}";
};

// A frame is a picture, [height, width] or [height, width, 3 or 4], and is shown as it is.
enum class LiveSource { kVariables, kGradients, kActivations, kArrays, kFrames };

// An array that a viewer can watch while the program runs.
struct LiveArray {
  std::string name;
  ArrayView values;
  LiveSource source = LiveSource::kArrays;
};

using HyperparameterValue = std::variant<double, bool, std::string>;

struct Hyperparameter {
  std::string name;
  HyperparameterValue value;
  std::vector<HyperparameterValue> choices = {};  // The values that the search tries, if known.
};

// One chart of the custom-scalars dashboard.
struct CustomChart {
  std::string category;
  std::string title;
  // Regular expressions, one for each set of lines; for a margin chart the value, lower and upper tags.
  std::vector<std::string> tags;
  bool is_margin = false;
};

}  // namespace tensorglass
