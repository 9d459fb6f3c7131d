#include "analysis/summaries/mesh_scene.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "formats/dtype.h"

namespace tensorglass {
namespace {

using Vector = std::array<double, 3>;

constexpr double kFullColour = 255;

MeshMetadata MetadataOf(const JudgedItem& judged) {
  const auto decode = [](const Event& event) { return DecodeMeshMetadata(event, kOwnValue); };
  return DecodeItem(judged.file->path, judged.item, decode).value_or(MeshMetadata());
}

// A step may be logged many times. A part goes with the vertices that it follows, which is the order of
// every known writer, or else with the only ones of its step.
std::optional<JudgedItem> PartFor(const JudgedItem& vertices, const std::vector<JudgedItem>& all_vertices,
                                  const std::vector<JudgedItem>& parts) {
  const auto is_alongside = [&](const JudgedItem& other) {
    return other.file == vertices.file && other.item.step == vertices.item.step;
  };
  const uint64_t begin = vertices.item.record_offset;
  uint64_t end = UINT64_MAX;
  size_t repeats = 0;
  for (const JudgedItem& other : all_vertices) {
    if (!is_alongside(other)) continue;
    ++repeats;
    if (other.item.record_offset > begin) end = std::min(end, other.item.record_offset);
  }
  const auto part = std::ranges::find_if(parts, [&](const JudgedItem& other) {
    const uint64_t offset = other.item.record_offset;
    return is_alongside(other) && (repeats == 1 || (offset >= begin && offset < end));
  });
  return part == parts.end() ? std::nullopt : std::optional(*part);
}

// Each of these three returns a clause about what it had to leave out, or nothing.
std::string TakeVertices(const std::vector<double>& numbers, MeshScene& scene) {
  const auto fits = [](double number) { return std::abs(number) <= std::numeric_limits<float>::max(); };
  scene.vertices.assign(numbers.size(), std::numeric_limits<float>::quiet_NaN());
  size_t bad = 0;
  for (size_t at = 0; at < numbers.size(); at += 3) {
    if (!std::ranges::all_of(std::span(numbers).subspan(at, 3), fits)) {
      ++bad;
      continue;
    }
    for (size_t i = at; i < at + 3; ++i) scene.vertices[i] = static_cast<float>(numbers[i]);
  }
  if (bad == 0) return {};
  return fmt::format("NaN or infinity is in {} of its {} vertices", bad, numbers.size() / 3);
}

std::string TakeFaces(const std::vector<double>& numbers, MeshScene& scene) {
  const size_t vertex_count = scene.vertices.size() / 3;
  const auto exists = [&](double index) {
    return index >= 0 && index < static_cast<double>(vertex_count) && index == std::floor(index);
  };
  const auto is_lost = [&](double index) {
    return std::isnan(scene.vertices[static_cast<size_t>(index) * 3]);
  };
  std::string first_bad;
  size_t bad = 0;
  scene.faces.reserve(numbers.size());
  for (size_t at = 0; at < numbers.size(); at += 3) {
    const std::span<const double> face = std::span(numbers).subspan(at, 3);
    // Meshes of different sizes are padded so to make one batch.
    if (std::ranges::count(face, -1.0) == 3) continue;
    if (!std::ranges::all_of(face, exists)) {
      if (bad++ == 0) first_bad = fmt::format("face {}, [{}]", at / 3, fmt::join(face, ", "));
    } else if (std::ranges::none_of(face, is_lost)) {
      for (const double index : face) scene.faces.push_back(static_cast<uint32_t>(index));
    }
  }
  if (bad == 0) return {};
  return fmt::format("an index outside its {} vertices is in {}; the first is {}", vertex_count,
                     CountOf(bad, "face"), first_bad);
}

// PyTorch stores every part as floats, and takes colours either up to 1 or up to 255.
std::string TakeColours(const std::vector<double>& numbers, int64_t dtype, MeshScene& scene) {
  if (numbers.size() != scene.vertices.size()) {
    return fmt::format("it has {} for {} vertices", CountOf(numbers.size() / 3, "colour"),
                       scene.vertices.size() / 3);
  }
  const bool are_shares = TypeName(dtype).find("float") != std::string::npos &&
                          std::ranges::none_of(numbers, [](double number) { return number > 1; });
  scene.colours.reserve(numbers.size());
  for (const double number : numbers) {
    const double level = number > 0 ? std::min(are_shares ? number * kFullColour : number, kFullColour) : 0;
    scene.colours.push_back(static_cast<uint8_t>(std::lround(level)));
  }
  return {};
}

std::string TakePart(const JudgedItem& item, MeshPart part, MeshScene& scene) {
  const Result<MeshTensor> tensor = DecodeSummary(item, DecodeMeshTensor);
  if (!tensor) return fmt::format("its {} are unusable, since {}", NameOf(part), tensor.error());
  // One set of faces or colours may serve the whole batch.
  if (tensor->samples != 1 && scene.sample >= tensor->samples) {
    return fmt::format("it has {} for {} of {} samples", NameOf(part), tensor->samples, scene.samples);
  }
  const std::vector<double> numbers = tensor->Sample(tensor->samples == 1 ? 0 : scene.sample);
  if (part == MeshPart::kFaces) return TakeFaces(numbers, scene);
  return TakeColours(numbers, tensor->tensor.dtype, scene);
}

// A vertex's is the mean of its faces', weighted by their areas.
std::vector<float> NormalsOf(const MeshScene& scene) {
  if (scene.faces.empty()) return {};
  const auto edge = [&](size_t from, size_t to) {
    Vector along{};
    for (size_t i = 0; i < 3; ++i)
      along[i] = double{scene.vertices[to * 3 + i]} - scene.vertices[from * 3 + i];
    return along;
  };
  std::vector<Vector> sums(scene.vertices.size() / 3);
  for (size_t at = 0; at < scene.faces.size(); at += 3) {
    const std::span<const uint32_t> face = std::span(scene.faces).subspan(at, 3);
    const Vector a = edge(face[0], face[1]);
    const Vector b = edge(face[0], face[2]);
    const Vector cross = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
    for (const uint32_t vertex : face) {
      for (size_t i = 0; i < 3; ++i) sums[vertex][i] += cross[i];
    }
  }
  std::vector<float> normals;
  normals.reserve(scene.vertices.size());
  for (const Vector& sum : sums) {
    const double length = std::hypot(sum[0], sum[1], sum[2]);
    for (const double along : sum) normals.push_back(length > 0 ? static_cast<float>(along / length) : 0);
  }
  return normals;
}

}  // namespace

Result<MeshScene> ReadMeshScene(const Run& run, const TagTable& tags, const std::vector<CardSeries>& series,
                                const JudgedItem& vertices, size_t sample) {
  const auto part_of = [&](const CardSeries& one) { return MeshPartOfTag(tags.Name(one.tag)); };
  if (part_of(series.front()) != MeshPart::kVertices) return Failure("no vertices were logged for it");
  const Result<MeshTensor> tensor = DecodeSummary(vertices, DecodeMeshTensor);
  if (!tensor) return Failure(tensor.error());
  if (tensor->samples == 0) return MeshScene();

  const std::vector<JudgedItem> all_vertices = ItemsOf(run, series.front());
  MeshMetadata metadata = MetadataOf(vertices);
  if (!metadata.is_present) metadata = MetadataOf(all_vertices.front());
  MeshScene scene{.samples = tensor->samples, .sample = std::min(sample, tensor->samples - 1)};
  scene.config = metadata.config;
  const auto note = [&](const JudgedItem& item, std::string cause) {
    if (!cause.empty()) scene.flaws.push_back({item, std::move(cause)});
  };

  note(vertices, TakeVertices(tensor->Sample(scene.sample), scene));
  for (const MeshPart part : {MeshPart::kFaces, MeshPart::kColours}) {
    const auto logged = std::ranges::find(series, part, part_of);
    const std::optional<JudgedItem> item =
        logged == series.end() ? std::nullopt : PartFor(vertices, all_vertices, ItemsOf(run, *logged));
    if (item) {
      note(*item, TakePart(*item, part, scene));
    } else if (metadata.Promises(part)) {
      scene.missing.push_back(part);
    }
  }
  scene.normals = NormalsOf(scene);
  return scene;
}

}  // namespace tensorglass
