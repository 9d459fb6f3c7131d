#include "writer/summary_encoder.h"

#include <algorithm>
#include <array>

#include <protozero/pbf_writer.hpp>

#include "base/text.h"
#include "writer/arrays.h"

namespace tensorglass {
namespace {

using protozero::pbf_writer;

// Unlike a nested pbf_writer, this keeps a message that turns out empty, which in a oneof has a meaning.
template <class Fill>
std::string Message(const Fill& fill) {
  std::string bytes;
  pbf_writer writer(bytes);
  fill(writer);
  return bytes;
}

void AddBytes(pbf_writer& message, uint32_t field, std::string_view bytes) {
  message.add_bytes(field, bytes.data(), bytes.size());
}

// Invalid UTF-8 in a string field would stop TensorBoard from reading the file.
void AddText(pbf_writer& message, uint32_t field, std::string_view text) {
  message.add_string(field, EscapeInvalidUtf8(text));
}

template <class Fill>
std::string SummaryOf(std::string_view tag, const Fill& fill) {
  return Message([&](pbf_writer& summary) {
    pbf_writer value(summary, 1);
    AddText(value, 1, tag);
    fill(value);
  });
}

std::string EncodeShape(std::span<const int64_t> shape) {
  return Message([&](pbf_writer& message) {
    for (const int64_t size : shape) pbf_writer(message, 2).add_int64(1, size);
  });
}

std::string EncodeStringTensor(std::span<const int64_t> shape, std::string_view element) {
  constexpr int32_t kString = 7;
  return Message([&](pbf_writer& tensor) {
    tensor.add_enum(1, kString);
    tensor.add_message(2, EncodeShape(shape));
    AddBytes(tensor, 8, element);
  });
}

// In the typed list, since TensorBoard's mesh dashboard reads nothing else.
std::string EncodeFloatTensor(std::span<const int64_t> shape, std::span<const float> elements) {
  return Message([&](pbf_writer& tensor) {
    tensor.add_enum(1, static_cast<int32_t>(DataType::kFloat32));
    tensor.add_message(2, EncodeShape(shape));
    tensor.add_packed_float(5, elements.begin(), elements.end());
  });
}

// google.protobuf.Value.
std::string EncodeValue(const HyperparameterValue& value) {
  return Message([&](pbf_writer& message) {
    if (const auto* number = std::get_if<double>(&value)) message.add_double(2, *number);
    if (const auto* text = std::get_if<std::string>(&value)) AddText(message, 3, *text);
    if (const auto* flag = std::get_if<bool>(&value)) message.add_bool(4, *flag);
  });
}

void AddHyperparameterInfo(pbf_writer& experiment, const Hyperparameter& hyperparameter) {
  constexpr std::array<int32_t, 3> kTypeByAlternative = {3, 2, 1};
  pbf_writer info(experiment, 4);
  AddText(info, 1, hyperparameter.name);
  info.add_enum(4, kTypeByAlternative[hyperparameter.value.index()]);
  pbf_writer choices(info, 5);
  for (const HyperparameterValue& choice : hyperparameter.choices)
    choices.add_message(1, EncodeValue(choice));
}

void AddChart(pbf_writer& category, const CustomChart& chart) {
  pbf_writer message(category, 2);
  AddText(message, 1, chart.title);
  if (chart.is_margin) {
    pbf_writer margin(message, 3);
    pbf_writer series(margin, 1);
    for (uint32_t field = 1; const std::string& tag : chart.tags) AddText(series, field++, tag);
  } else {
    pbf_writer lines(message, 2);
    for (const std::string& tag : chart.tags) AddText(lines, 1, tag);
  }
}

}  // namespace

std::string EncodeTensor(DataType type, std::span<const int64_t> shape, std::string_view elements) {
  return Message([&](pbf_writer& tensor) {
    tensor.add_enum(1, static_cast<int32_t>(type));
    tensor.add_message(2, EncodeShape(shape));
    AddBytes(tensor, 4, elements);
  });
}

std::string EncodePluginSummary(std::string_view tag, std::string_view plugin, std::string_view content,
                                std::string_view tensor) {
  return SummaryOf(tag, [&](pbf_writer& value) {
    if (!tensor.empty()) AddBytes(value, 8, tensor);
    pbf_writer metadata(value, 9);
    pbf_writer plugin_data(metadata, 1);
    AddBytes(plugin_data, 1, plugin);
    if (!content.empty()) AddBytes(plugin_data, 2, content);
  });
}

std::string EncodeHistogramSummary(std::string_view tag, const HistogramCounts& counts) {
  return SummaryOf(tag, [&](pbf_writer& value) {
    pbf_writer histogram(value, 5);
    histogram.add_double(1, counts.min);
    histogram.add_double(2, counts.max);
    histogram.add_double(3, counts.count);
    histogram.add_double(4, counts.sum);
    histogram.add_double(5, counts.sum_squares);
    histogram.add_packed_double(6, counts.right_edges.begin(), counts.right_edges.end());
    histogram.add_packed_double(7, counts.bucket_counts.begin(), counts.bucket_counts.end());
  });
}

std::string EncodeImageSummary(std::string_view tag, ImageSize size, std::string_view file) {
  return SummaryOf(tag, [&](pbf_writer& value) {
    pbf_writer image(value, 4);
    image.add_int32(1, size.height);
    image.add_int32(2, size.width);
    image.add_int32(3, size.channels);
    AddBytes(image, 4, file);
  });
}

std::string EncodeAudioSummary(std::string_view tag, AudioSize size, std::string_view wav) {
  return SummaryOf(tag, [&](pbf_writer& value) {
    pbf_writer audio(value, 6);
    audio.add_float(1, static_cast<float>(size.sample_rate));
    audio.add_int64(2, size.channels);
    audio.add_int64(3, size.frames);
    AddBytes(audio, 4, wav);
    audio.add_string(5, "audio/wav");
  });
}

std::string EncodeTextSummary(std::string_view tag, std::string_view text) {
  constexpr std::array<int64_t, 1> kShape = {1};
  return EncodePluginSummary(tag, "text", {}, EncodeStringTensor(kShape, EscapeInvalidUtf8(text)));
}

std::string EncodePrCurveSummary(std::string_view tag, std::span<const float> rows) {
  const std::array<int64_t, 2> shape = {6, std::ssize(rows) / 6};
  const std::string content = Message([&](pbf_writer& message) { message.add_int64(2, shape[1]); });
  return EncodePluginSummary(tag, "pr_curves", content, EncodeFloatTensor(shape, rows));
}

std::string EncodeMeshSummary(std::string_view tag, const Mesh& mesh) {
  struct Part {
    std::optional<ArrayView> array;
    int32_t content_type;
    std::string_view suffix;
  };
  const std::array<Part, 3> parts = {
      {{mesh.vertices, 1, "_VERTEX"}, {mesh.faces, 2, "_FACE"}, {mesh.colors, 3, "_COLOR"}}};
  uint32_t components = 0;
  for (const Part& part : parts) components |= part.array ? 1U << part.content_type : 0;

  std::string summary;
  for (const Part& part : parts) {
    if (!part.array) continue;
    const std::vector<int64_t>& shape = part.array->shape;
    const std::string content = Message([&](pbf_writer& message) {
      AddText(message, 2, tag);
      message.add_enum(3, part.content_type);
      AddText(message, 5, mesh.json_config);
      message.add_packed_int64(6, shape.begin(), shape.end());
      message.add_uint32(7, components);
    });
    summary += EncodePluginSummary(std::string(tag).append(part.suffix), "mesh", content,
                                   EncodeFloatTensor(shape, ElementsAs<float>(*part.array)));
  }
  return summary;
}

std::vector<std::string> EncodeHyperparameterSummaries(const std::vector<Hyperparameter>& hyperparameters,
                                                       const std::vector<std::string>& metric_tags) {
  const std::string experiment = Message([&](pbf_writer& message) {
    for (const Hyperparameter& hyperparameter : hyperparameters)
      AddHyperparameterInfo(message, hyperparameter);
    for (const std::string& tag : metric_tags) {
      pbf_writer info(message, 5);
      pbf_writer name(info, 1);
      AddText(name, 2, tag);
    }
  });
  const std::string start = Message([&](pbf_writer& message) {
    for (const Hyperparameter& hyperparameter : hyperparameters) {
      pbf_writer entry(message, 1);
      AddText(entry, 1, hyperparameter.name);
      entry.add_message(2, EncodeValue(hyperparameter.value));
    }
  });
  constexpr int32_t kSuccess = 1;
  const std::string end = Message([](pbf_writer& message) { message.add_enum(1, kSuccess); });

  const auto summary = [](std::string_view tag, uint32_t field, std::string_view data) {
    return EncodePluginSummary(tag, "hparams",
                               Message([&](pbf_writer& content) { AddBytes(content, field, data); }), {});
  };
  return {summary("_hparams_/experiment", 2, experiment), summary("_hparams_/session_start_info", 3, start),
          summary("_hparams_/session_end_info", 4, end)};
}

std::string EncodeLayoutSummary(const std::vector<CustomChart>& charts) {
  std::vector<std::string_view> titles;
  for (const CustomChart& chart : charts) {
    if (std::ranges::find(titles, chart.category) == titles.end()) titles.emplace_back(chart.category);
  }
  const std::string layout = Message([&](pbf_writer& message) {
    for (const std::string_view title : titles) {
      pbf_writer category(message, 2);
      AddText(category, 1, title);
      for (const CustomChart& chart : charts) {
        if (chart.category == title) AddChart(category, chart);
      }
    }
  });
  return EncodePluginSummary("custom_scalars__config__", "custom_scalars", {},
                             EncodeStringTensor({}, layout));
}

}  // namespace tensorglass
