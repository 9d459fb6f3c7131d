#include "live/frame.h"

#include "base/bytes.h"
#include "base/text.h"
#include "formats/dtype.h"
#include "live/json.h"

namespace tensorglass::live {
namespace {

constexpr std::string_view kMagic = "TGLIVE1\n";
constexpr size_t kPrefixSize = 16;

size_t Aligned(size_t size) { return (size + 7) / 8 * 8; }

std::string CellTypeName(int64_t type) { return type == 1 ? "f32" : type == 2 ? "f64" : TypeName(type); }

Json DescribeStatistics(const Statistics& statistics) {
  const auto if_any = [&](double value) { return statistics.finite > 0 ? Json(value) : Json(); };
  return {{"count", statistics.count},
          {"min", if_any(statistics.min)},
          {"max", if_any(statistics.max)},
          {"mean", if_any(statistics.mean)},
          {"std", if_any(statistics.deviation)},
          {"zeros", statistics.zeros},
          {"nan", statistics.nan},
          {"positive_infinity", statistics.positive_infinity},
          {"negative_infinity", statistics.negative_infinity},
          {"histogram", statistics.histogram}};
}

Json DescribeTile(const Tile& tile, size_t offset) {
  const View& view = tile.view;
  const std::string_view mode = kModeNames[static_cast<size_t>(view.mode)];
  if (!tile.problem.empty()) return {{"name", view.name}, {"mode", mode}, {"problem", tile.problem}};
  Json json = DescribeTensor(tile.tensor);
  json.update({{"mode", mode},
               {"problem", nullptr},
               {"step", std::to_string(tile.step)},
               {"planes", tile.planes},
               {"height", tile.height},
               {"width", tile.width},
               {"type", CellTypeName(tile.type)},
               {"offset", offset},
               {"bytes", tile.cells.size()}});
  if (view.mode == Mode::kRaw) return json;
  json.update({{"window", tile.frames},
               {"layout", DescribeLayout(tile.layout)},
               {"slice", view.slice},
               {"flat", view.flat},
               {"region", {view.region.top, view.region.left, view.region.height, view.region.width}},
               {"bin", tile.bin},
               {"stats", DescribeStatistics(tile.statistics)}});
  return json;
}

int64_t ToCellType(const Json& name) {
  for (int64_t type = 1; type <= kLastDataType; ++type) {
    if (FindNumberType(type) && name == CellTypeName(type)) return type;
  }
  throw std::invalid_argument("a tile's type is unknown");
}

DecodedTile ToTile(const Json& json, std::string_view payload) {
  DecodedTile tile{.name = json.at("name").get<std::string>()};
  if (!json.at("problem").is_null()) {
    tile.problem = json.at("problem").get<std::string>();
    return tile;
  }
  tile.tensor = ToTensorInfo(json);
  tile.step = ParseNumber<int64_t>(json.at("step").get<std::string>()).value_or(0);
  tile.planes = ToInteger(json.at("planes"));
  tile.height = ToInteger(json.at("height"));
  tile.width = ToInteger(json.at("width"));
  tile.type = ToCellType(json.at("type"));
  tile.is_raw = json.at("mode") == kModeNames[static_cast<size_t>(Mode::kRaw)];
  if (!tile.is_raw && !(json.at("layout").is_object() && json.at("stats").is_object()))
    throw std::invalid_argument("a tile has no layout or no statistics");
  const auto offset = static_cast<uint64_t>(ToInteger(json.at("offset")));
  const auto size = static_cast<uint64_t>(ToInteger(json.at("bytes")));
  const std::optional<size_t> cells = CountValues({tile.planes, tile.height, tile.width});
  const bool fits = cells && size == *cells * FindNumberType(tile.type)->bytes && offset % 8 == 0 &&
                    offset <= payload.size() && size <= payload.size() - offset;
  if (!fits || !tile.tensor.shape) throw std::invalid_argument("it is cut off, or a tile's sizes disagree");
  tile.cells = payload.substr(offset, size);
  return tile;
}

}  // namespace

std::string EncodeFrame(const FrameHeading& heading, std::span<const Tile> tiles) {
  Json descriptions = Json::array();
  size_t payload_size = 0;
  for (const Tile& tile : tiles) {
    descriptions.push_back(DescribeTile(tile, payload_size));
    payload_size += Aligned(tile.cells.size());
  }
  std::string header = Dump({{"version", kVersion},
                             {"id", heading.id},
                             {"session", heading.session},
                             {"step", std::to_string(heading.step)},
                             {"fps", heading.frames_per_second},
                             {"tiles", std::move(descriptions)}});
  header.resize(Aligned(header.size()), ' ');

  std::string bytes(kMagic);
  bytes.reserve(kPrefixSize + header.size() + payload_size);
  AppendBytes(bytes, uint64_t{header.size()});
  bytes += header;
  for (const Tile& tile : tiles) {
    bytes += tile.cells;
    bytes.resize(Aligned(bytes.size()));
  }
  return bytes;
}

Result<DecodedFrame> DecodeFrame(std::string_view bytes) {
  if (bytes.size() < kPrefixSize || !bytes.starts_with(kMagic)) return Failure("it is not a frame");
  const auto header_size = Load<uint64_t>(bytes.data() + kMagic.size());
  bytes.remove_prefix(kPrefixSize);
  if (header_size > bytes.size() || header_size % 8 != 0) return Failure("it is cut off");
  return Parsed(bytes.substr(0, header_size), [&](const Json& json) {
    CheckVersion(json);
    DecodedFrame frame{json.at("id").get<std::string>(), json.at("session").get<std::string>(), {}};
    for (const Json& tile : json.at("tiles")) frame.tiles.push_back(ToTile(tile, bytes.substr(header_size)));
    return frame;
  });
}

}  // namespace tensorglass::live
