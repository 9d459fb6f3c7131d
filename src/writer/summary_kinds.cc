// SummaryWriter's calls for arrays, media and the like: each checks its arguments, then encodes them.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/media/media_encoder.h"
#include "formats/record.h"
#include "tensorglass/summary_writer.h"
#include "writer/arrays.h"
#include "writer/statistics.h"
#include "writer/summary_encoder.h"
#include "writer/writer_state.h"

namespace tensorglass {
namespace {

[[noreturn]] void RefuseShape(std::string_view tag, const ArrayView& array, std::string_view wanted) {
  RefuseTag(tag, fmt::format("expected {}, but the shape is [{}]", wanted, fmt::join(array.shape, ", ")));
}

void CheckArray(std::string_view tag, const ArrayView& array) {
  if (std::ranges::any_of(array.shape, [](int64_t size) { return size < 0; }))
    RefuseShape(tag, array, "no negative size");
  if (array.data == nullptr && CountElements(array) > 0) RefuseTag(tag, "the array's data is null");
}

void CheckNumbers(std::string_view tag, const ArrayView& array) {
  CheckArray(tag, array);
  if (!IsReal(array.type)) RefuseTag(tag, "the numbers are complex; take their magnitude or real part");
  if (CountElements(array) == 0) RefuseShape(tag, array, "at least one element");
}

std::span<const uint8_t> CheckPixels(std::string_view tag, const ArrayView& array) {
  CheckNumbers(tag, array);
  if (array.type != DataType::kUint8) RefuseTag(tag, "pixels must be uint8");
  if (CountElements(array) > kLongestPayload) RefuseShape(tag, array, "under 2 GB of pixels");
  return {static_cast<const uint8_t*>(array.data), CountElements(array)};
}

std::string OrRefuse(std::string_view tag, Result<std::string> file) {
  if (!file) RefuseTag(tag, file.error());
  return std::move(*file);
}

void CheckMeshPart(std::string_view tag, const ArrayView& part, std::string_view name, int64_t batch) {
  CheckNumbers(tag, part);
  if (part.shape.size() != 3 || part.shape[0] != batch || part.shape[2] != 3)
    RefuseShape(tag, part, fmt::format("{} as [batch, n, 3]", name));
}

}  // namespace

void SummaryWriter::AddHistogram(std::string_view tag, const ArrayView& values, Stamp at,
                                 const HistogramOptions& options) {
  CheckNumbers(tag, values);
  const auto is_descent = [](double left, double right) { return !(left <= right); };
  if (options.edges.size() == 1 ||
      std::ranges::adjacent_find(options.edges, is_descent) != options.edges.end())
    RefuseTag(tag, "the edges of the bins must be two or more numbers in ascending order");

  const HistogramCounts counts = CountIntoBuckets(values, options);
  if (const size_t left_out = CountElements(values) - static_cast<size_t>(counts.count); left_out > 0) {
    state_->Warn("not finite", tag,
                 fmt::format("has {} of {} values that are NaN or infinite at step {}. Histograms leave such "
                             "values out. The model may have diverged.",
                             left_out, CountElements(values), at.step));
  }
  if (counts.count > 0) state_->WriteSummary(tag, EncodeHistogramSummary(tag, counts), at);
}

void SummaryWriter::AddHistogramCounts(std::string_view tag, const HistogramCounts& counts, Stamp at) {
  if (counts.right_edges.size() != counts.bucket_counts.size()) {
    RefuseTag(tag, fmt::format("there are {} bucket limits but {} counts; give each bucket's right edge only",
                               counts.right_edges.size(), counts.bucket_counts.size()));
  }
  state_->WriteSummary(tag, EncodeHistogramSummary(tag, counts), at);
}

void SummaryWriter::AddImage(std::string_view tag, const ArrayView& pixels, Stamp at) {
  const std::span<const uint8_t> bytes = CheckPixels(tag, pixels);
  const std::vector<int64_t>& shape = pixels.shape;
  if (shape.size() != 3 || shape[2] > 4) RefuseShape(tag, pixels, "[height, width, 1 to 4 channels]");
  const ImageSize size{static_cast<int>(shape[0]), static_cast<int>(shape[1]), static_cast<int>(shape[2])};
  const std::string file = OrRefuse(tag, EncodePng(bytes, size.height, size.width, size.channels));
  state_->WriteSummary(tag, EncodeImageSummary(tag, size, file), at);
}

void SummaryWriter::AddVideo(std::string_view tag, const ArrayView& frames, Stamp at,
                             double frames_per_second) {
  const std::span<const uint8_t> bytes = CheckPixels(tag, frames);
  const std::vector<int64_t>& shape = frames.shape;
  if (shape.size() != 4 || shape[3] != 3) RefuseShape(tag, frames, "[frames, height, width, 3]");
  if (!(frames_per_second > 0)) RefuseTag(tag, "the frame rate must be above 0");
  const ImageSize size{static_cast<int>(shape[1]), static_cast<int>(shape[2]), 3};
  const std::string file = OrRefuse(tag, EncodeGif(bytes, size.height, size.width, frames_per_second));
  state_->WriteSummary(tag, EncodeImageSummary(tag, size, file), at);
}

void SummaryWriter::AddAudio(std::string_view tag, const ArrayView& samples, Stamp at, int sample_rate) {
  constexpr int64_t kMostChannels = 8;
  CheckNumbers(tag, samples);
  const std::vector<int64_t>& shape = samples.shape;
  const int64_t channels = shape.size() == 2 ? shape[1] : 1;
  if (shape.empty() || shape.size() > 2 || channels > kMostChannels)
    RefuseShape(tag, samples, "[frames] or [frames, 1 to 8 channels]");
  if (sample_rate <= 0) RefuseTag(tag, "the sample rate must be above 0");

  const std::vector<double> levels = ElementsAs<double>(samples);
  if (std::ranges::any_of(levels, [](double level) { return std::abs(level) > 1; }))
    state_->Warn("loud", tag,
                 "has samples outside [-1, 1], which were clipped. Scale the sound to that range.");
  const AudioSize size{sample_rate, shape[0], static_cast<int>(channels)};
  state_->WriteSummary(tag, EncodeAudioSummary(tag, size, EncodeWav(levels, size.channels, sample_rate)), at);
}

void SummaryWriter::AddText(std::string_view tag, std::string_view text, Stamp at) {
  state_->WriteSummary(tag, EncodeTextSummary(tag, text), at);
}

void SummaryWriter::AddTensor(std::string_view tag, const ArrayView& tensor, Stamp at) {
  CheckArray(tag, tensor);
  if (BytesOf(tensor).size() > kLongestPayload) RefuseShape(tag, tensor, "under 2 GB");
  const std::string encoded = EncodeTensor(tensor.type, tensor.shape, BytesOf(tensor));
  state_->WriteSummary(tag, EncodePluginSummary(tag, "tensor", {}, encoded), at);
}

void SummaryWriter::AddPrCurve(std::string_view tag, const ArrayView& labels, const ArrayView& predictions,
                               Stamp at, int thresholds, const std::optional<ArrayView>& weights) {
  CheckNumbers(tag, labels);
  const auto one_for_each_label = [&](const ArrayView& array, std::string_view name) {
    CheckNumbers(tag, array);
    if (CountElements(array) != CountElements(labels))
      RefuseShape(tag, array, fmt::format("{} {}, one for each label", CountElements(labels), name));
    return ElementsAs<double>(array);
  };
  const auto is_fraction = [](double value) { return value >= 0 && value <= 1; };
  const std::vector<double> truths = ElementsAs<double>(labels);
  const std::vector<double> scores = one_for_each_label(predictions, "predictions");
  if (thresholds < 2) RefuseTag(tag, "there must be at least 2 thresholds");
  if (!std::ranges::all_of(truths, is_fraction))
    RefuseTag(tag, "labels must be 0 or 1; for one class of several, pass `labels == that_class`");
  if (!std::ranges::all_of(scores, is_fraction)) {
    state_->Warn(
        "not probabilities", tag,
        "has predictions outside [0, 1], which count as the nearer end. Pass probabilities, not logits.");
  }
  const std::vector<double> shares =
      weights ? one_for_each_label(*weights, "weights") : std::vector<double>(truths.size(), 1);
  state_->WriteSummary(tag, EncodePrCurveSummary(tag, ComputePrCurve(truths, scores, shares, thresholds)),
                       at);
}

void SummaryWriter::AddPrCurveCounts(std::string_view tag, const ArrayView& rows, Stamp at) {
  CheckNumbers(tag, rows);
  if (rows.shape.size() != 2 || rows.shape[0] != 6) RefuseShape(tag, rows, "[6, thresholds]");
  state_->WriteSummary(tag, EncodePrCurveSummary(tag, ElementsAs<float>(rows)), at);
}

void SummaryWriter::AddMesh(std::string_view tag, const Mesh& mesh, Stamp at) {
  const int64_t batch = mesh.vertices.shape.empty() ? 0 : mesh.vertices.shape[0];
  CheckMeshPart(tag, mesh.vertices, "vertices", batch);
  if (mesh.faces) CheckMeshPart(tag, *mesh.faces, "faces", batch);
  if (mesh.colors) CheckMeshPart(tag, *mesh.colors, "colors", batch);
  state_->WriteSummary(tag, EncodeMeshSummary(tag, mesh), at);
}

void SummaryWriter::AddHyperparameters(const std::vector<Hyperparameter>& hyperparameters,
                                       const std::vector<std::string>& metric_tags, Stamp at) {
  for (const Hyperparameter& hyperparameter : hyperparameters) {
    for (const HyperparameterValue& choice : hyperparameter.choices) {
      if (choice.index() != hyperparameter.value.index())
        RefuseTag(hyperparameter.name, "its choices must have the same type as its value");
    }
  }
  for (const std::string& summary : EncodeHyperparameterSummaries(hyperparameters, metric_tags))
    state_->WriteSummary("hparams", summary, at);
}

void SummaryWriter::AddCustomCharts(const std::vector<CustomChart>& charts) {
  for (const CustomChart& chart : charts) {
    if (chart.is_margin && chart.tags.size() != 3)
      RefuseTag(chart.title,
                "a margin chart takes three tags: the value, the lower bound and the upper bound");
  }
  state_->WriteSummary("layout", EncodeLayoutSummary(charts), {});
}

}  // namespace tensorglass
