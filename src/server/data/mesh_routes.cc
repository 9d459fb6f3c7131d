// The plugin mesh.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "formats/summaries/mesh.h"
#include "formats/text_output.h"
#include "server/data/named_series.h"
#include "server/data/routes.h"

namespace tensorglass::data_routes {
namespace {

struct MeshValue {
  MeshMetadata metadata;
  MeshTensor tensor;
};

Result<MeshValue> ReadValue(const JudgedItem& judged) {
  return DecodeItem(judged.file->path, judged.item, [&](const Event& event) -> Result<MeshValue> {
    if (event.values.empty() || IsMostlyPadding(OwnValueOf(event))) return Failure("it holds no mesh");
    return DecodeMeshTensor(OwnValueOf(event)).map([&](MeshTensor tensor) {
      return MeshValue{DecodeMeshMetadata(event, kOwnValue).value_or(MeshMetadata{}), std::move(tensor)};
    });
  });
}

// One of a mesh's series, as its first sound value describes it.
struct PartSeries {
  std::string tag;
  MeshMetadata metadata;
  size_t samples;
};

std::vector<PartSeries> PartsOf(const Site& site, const Run& run) {
  std::vector<PartSeries> parts;
  for (const CardSeries series : ListCardSeries(run)) {
    if (series.kind != CardKind::kMesh) continue;
    const std::string tag(site.store.tags().Name(series.tag));
    for (const JudgedItem& judged : ItemsOf(run, series)) {
      Result<MeshValue> value = ReadValue(judged);
      if (!value) continue;
      MeshMetadata& metadata = value->metadata;
      metadata.name = EscapeInvalidUtf8(metadata.name.empty() ? CardNameOf(series.kind, tag) : metadata.name);
      if (metadata.content_type == 0) metadata.content_type = static_cast<int64_t>(MeshPartOfTag(tag));
      parts.push_back({tag, std::move(metadata), value->tensor.samples});
      break;
    }
  }
  std::ranges::stable_sort(parts, {}, [](const PartSeries& part) { return part.metadata.content_type; });
  return parts;
}

Response MeshTags(const Site& site, const Request& /*request*/) {
  Members runs;
  for (const RunTags& listed : RunsWith(site, CardKind::kMesh)) {
    std::map<std::string, size_t> samples;
    for (const PartSeries& part : PartsOf(site, *listed.run))
      samples.emplace(part.metadata.name, part.samples);
    Members meshes;
    meshes.reserve(samples.size());
    for (const auto& [name, count] : samples) {
      meshes.emplace_back(name, Verbatim(fmt::format(R"({{"samples":{}}})", count)));
    }
    runs.emplace_back(listed.run->name(), JsonObject(std::move(meshes)));
  }
  return ReplyOf(JsonObject(std::move(runs)));
}

struct AskedMesh {
  SharedRun run;
  std::vector<PartSeries> parts;  // None if there is no such mesh.
};

AskedMesh FindMesh(const Site& site, const Request& request) {
  AskedMesh mesh{RunNamed(site, request.RequiredParameter("run")), {}};
  const std::string name = request.RequiredParameter("tag");
  if (mesh.run) mesh.parts = PartsOf(site, *mesh.run);
  std::erase_if(mesh.parts, [&](const PartSeries& part) { return part.metadata.name != name; });
  return mesh;
}

std::string EntryJson(const Item& item, const MeshValue& value, const MeshMetadata& first) {
  constexpr uint32_t kAllParts = 0b1110;  // What TensorBoard assumes of a writer that does not say.
  const MeshMetadata& metadata = value.metadata.is_present ? value.metadata : first;
  const uint32_t components = metadata.components != 0 ? metadata.components : kAllParts;
  return fmt::format(R"({{{},"content_type":{},"components":{},"config":{},"data_shape":[{}]}})",
                     TimeMembers(item), first.content_type, components, JsonString(metadata.config),
                     fmt::join(value.tensor.tensor.shape, ","));
}

Response Meshes(const Site& site, const Request& request) {
  const AskedMesh mesh = FindMesh(site, request);
  NamedSeries all{mesh.run, {}, {}};
  std::map<uint64_t, size_t> part_of_key;
  for (size_t part = 0; part < mesh.parts.size(); ++part) {
    const std::optional<NamedSeries> series =
        FindSeries(site, mesh.run, mesh.parts[part].tag, CardKind::kMesh);
    if (!series) continue;
    all.items.insert(all.items.end(), series->items.begin(), series->items.end());
    for (const JudgedItem& judged : series->items) part_of_key.emplace(KeyOf(judged), part);
  }
  std::ranges::stable_sort(all.items, {}, [](const JudgedItem& judged) { return judged.item.step; });
  return ReplyOf(ItemArray(std::move(all), [mesh, part_of_key](const JudgedItem& judged) {
    const MeshMetadata& first = mesh.parts[part_of_key.at(KeyOf(judged))].metadata;
    return ReadValue(judged).map(
        [&](const MeshValue& value) { return EntryJson(judged.item, value, first); });
  }));
}

// A number that the type cannot hold becomes the nearest that it can.
template <class Number>
std::string PackedAs(const std::vector<double>& values) {
  using Limits = std::numeric_limits<Number>;
  std::string bytes;
  for (double value : values) {
    if (Limits::is_integer || std::isfinite(value)) {
      value = std::isnan(value) ? 0 : std::clamp<double>(value, Limits::lowest(), Limits::max());
    }
    const auto number = static_cast<Number>(value);
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  return bytes;
}

std::string Packed(const std::vector<double>& values, MeshPart part) {
  if (part == MeshPart::kVertices) return PackedAs<float>(values);
  return part == MeshPart::kFaces ? PackedAs<int32_t>(values) : PackedAs<uint8_t>(values);
}

MeshPart AskedPart(const Request& request) {
  const std::string name = request.RequiredParameter("content_type");
  if (name == "VERTEX") return MeshPart::kVertices;
  if (name == "FACE") return MeshPart::kFaces;
  if (name == "COLOR") return MeshPart::kColours;
  throw HttpError::InvalidArgument("`content_type` must be VERTEX, FACE or COLOR");
}

int64_t AskedStep(const Request& request) {
  std::string text = request.Parameter("step").value_or("0");
  if (text.ends_with(".0")) text.resize(text.size() - 2);  // TensorBoard takes a float.
  const std::optional<int64_t> step = ParseNumber<int64_t>(text);
  if (!step) throw HttpError::InvalidArgument("`step` must be a whole number");
  return *step;
}

// Empty if the mesh has no such part or step. Of several values at the step, it is the last.
Response Data(const Site& site, const Request& request) {
  constexpr std::string_view kBinaryType = "application/octet-stream";
  const MeshPart wanted = AskedPart(request);
  const int64_t step = AskedStep(request);
  const size_t sample = AskedSample(request);
  const AskedMesh mesh = FindMesh(site, request);
  std::optional<JudgedItem> last;
  for (const PartSeries& part : mesh.parts) {
    const std::optional<TagId> tag = site.store.tags().Find(part.tag);
    if (!tag || part.metadata.content_type != static_cast<int64_t>(wanted)) continue;
    for (const JudgedItem& judged : ItemsOf(*mesh.run, CardSeries{*tag, CardKind::kMesh})) {
      if (!judged.superseded && judged.item.step == step) last = judged;
    }
  }
  if (!last) return {kBinaryType, ""};
  const Result<MeshValue> value = ReadValue(*last);
  if (!value) throw HttpError(422, fmt::format("That mesh cannot be read: {}", value.error()));
  if (sample >= value->tensor.samples) {
    throw HttpError::NotFound(fmt::format("that step has only {}", CountOf(value->tensor.samples, "sample")));
  }
  return {kBinaryType, Packed(value->tensor.Sample(sample), wanted)};
}

}  // namespace

EndpointTable MeshEndpoints() {
  static constexpr std::array kEndpoints = {
      Endpoint{"/data/plugin/mesh/tags", "GET", MeshTags, Effect::kReads},
      Endpoint{"/data/plugin/mesh/meshes", "GET", Meshes, Effect::kReads},
      Endpoint{"/data/plugin/mesh/data", "GET", Data, Effect::kReads},
  };
  return kEndpoints;
}

}  // namespace tensorglass::data_routes
