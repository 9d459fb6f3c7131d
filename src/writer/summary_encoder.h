// Encodes TensorFlow's Summary message for each kind of value, in the forms that PyTorch writes.
// Each function returns a whole Summary; joined end to end, several are one Summary with several values.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tensorglass/summaries.h"

namespace tensorglass {

// A TensorProto, from elements in row-major order.
std::string EncodeTensor(DataType type, std::span<const int64_t> shape, std::string_view elements);

// `content` is the plugin's own message. `tensor` is left out if it is empty.
std::string EncodePluginSummary(std::string_view tag, std::string_view plugin, std::string_view content,
                                std::string_view tensor);

struct ImageSize {
  int height;
  int width;
  int channels;
};

struct AudioSize {
  int sample_rate;
  int64_t frames;
  int channels;
};

std::string EncodeHistogramSummary(std::string_view tag, const HistogramCounts& counts);
std::string EncodeImageSummary(std::string_view tag, ImageSize size, std::string_view file);
std::string EncodeAudioSummary(std::string_view tag, AudioSize size, std::string_view wav);
std::string EncodeTextSummary(std::string_view tag, std::string_view text);
// `rows` is [6, thresholds].
std::string EncodePrCurveSummary(std::string_view tag, std::span<const float> rows);
std::string EncodeMeshSummary(std::string_view tag, const Mesh& mesh);
// The experiment, and a session that has started and ended.
std::vector<std::string> EncodeHyperparameterSummaries(const std::vector<Hyperparameter>& hyperparameters,
                                                       const std::vector<std::string>& metric_tags);
std::string EncodeLayoutSummary(const std::vector<CustomChart>& charts);

}  // namespace tensorglass
