#include "live/messages.h"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "live/json.h"

namespace tensorglass::live {
namespace {

constexpr size_t kHighestRank = 64;

template <class Enum, size_t kCount>
Enum ToEnum(const Json& name, const std::array<std::string_view, kCount>& names, std::string_view what) {
  if (const auto found = FindNamed<Enum>(names, name.get<std::string>())) return *found;
  throw std::invalid_argument(fmt::format("`{}` is one of {}", what, fmt::join(names, ", ")));
}

View ToView(const Json& object) {
  View view{.name = object.at("name").get<std::string>(), .flat = object.value("flat", false)};
  view.mode = ToEnum<Mode>(object.value("mode", Json("value")), kModeNames, "mode");
  view.window = std::clamp<int64_t>(ToInteger(object.value("window", Json(2))), 2, kLongestWindow);
  view.slice = ToIntegers(object.value("slice", Json::array()));
  if (const Json region = object.value("region", Json()); !region.is_null()) {
    view.region = {ToInteger(region.at(0)), ToInteger(region.at(1)), ToInteger(region.at(2)),
                   ToInteger(region.at(3))};
  }
  if (const Json size = object.value("size", Json()); !size.is_null()) {
    view.most_rows = std::clamp<int64_t>(ToInteger(size.at(0)), 1, kMostCellsASide);
    view.most_columns = std::clamp<int64_t>(ToInteger(size.at(1)), 1, kMostCellsASide);
  }
  return view;
}

ViewerRequest ToRequest(const Json& object) {
  ViewerRequest request{.frames_per_second = std::clamp(object.at("fps").get<double>(), 0.0, kHighestRate)};
  const Json& views = object.at("views");
  if (!views.is_array() || views.size() > kMostViews)
    throw std::invalid_argument(fmt::format("`views` is a list of at most {}", kMostViews));
  for (const Json& view : views) request.views.push_back(ToView(view));
  return request;
}

}  // namespace

int64_t ToInteger(const Json& number) {
  if (number.is_number_integer()) return number.get<int64_t>();
  constexpr double kMost = 0x1p62;
  return static_cast<int64_t>(std::clamp(std::round(number.get<double>()), -kMost, kMost));
}

std::vector<int64_t> ToIntegers(const Json& list) {
  if (!list.is_array() || list.size() > kHighestRank)
    throw std::invalid_argument("a shape or slice is not a short list");
  std::vector<int64_t> numbers;
  for (const Json& number : list) numbers.push_back(ToInteger(number));
  return numbers;
}

void CheckVersion(const Json& message) {
  if (const int64_t version = ToInteger(message.at("version")); version != kVersion)
    throw std::invalid_argument(
        fmt::format("it has format version {}, and this tensorglass reads only {}", version, kVersion));
}

Json DescribeTensor(const TensorInfo& tensor) {
  return {{"name", tensor.name},
          {"source", kSourceNames[static_cast<size_t>(tensor.source)]},
          {"shape", OrNull(tensor.shape)},
          {"dtype", tensor.dtype.empty() ? Json() : Json(tensor.dtype)},
          {"channels", kChannelsNames[static_cast<size_t>(tensor.channels)]}};
}

TensorInfo ToTensorInfo(const Json& tensor) {
  TensorInfo info{.name = tensor.at("name").get<std::string>(),
                  .source = ToEnum<Source>(tensor.at("source"), kSourceNames, "source"),
                  .channels = ToEnum<Channels>(tensor.at("channels"), kChannelsNames, "channels")};
  if (!tensor.at("shape").is_null()) info.shape = ToIntegers(tensor.at("shape"));
  if (!tensor.at("dtype").is_null()) info.dtype = tensor.at("dtype").get<std::string>();
  return info;
}

Json DescribeLayout(const Layout& layout) {
  return {{"kind", layout.kind},
          {"height", layout.height},
          {"width", layout.width},
          {"rows", layout.rows},
          {"columns", layout.columns},
          {"wrap_axis", OrNull(layout.wrap_axis)},
          {"wrap_columns", layout.wrap_columns},
          {"slice_axes", layout.slice_axes},
          {"color_axis", OrNull(layout.color_axis)}};
}

std::string EncodeState(const WorkerState& state) {
  const ProcessIdentity& process = state.process;
  return Dump({{"version", kVersion},
               {"debug", state.debug ? EncodeDebugStatus(*state.debug) : Json()},
               {"session", state.session},
               {"beat", state.beat},
               {"finished", state.is_finished},
               {"step", OrNull(state.step)},
               {"catalog_revision", state.catalog_revision},
               {"viewers", state.viewers},
               {"folder_inode", state.folder_inode},
               {"host", process.host},
               {"machine_id", process.machine_id},
               {"boot_id", process.boot_id},
               {"pid_namespace", process.pid_namespace},
               {"pid", process.pid},
               {"start_ticks", process.start_ticks}});
}

Result<WorkerState> DecodeState(std::string_view text) {
  return Parsed(text, [](const Json& json) {
    CheckVersion(json);
    const auto count = [&](const char* key) { return static_cast<uint64_t>(ToInteger(json.at(key))); };
    const auto word = [&](const char* key) { return json.at(key).get<std::string>(); };
    WorkerState state{.session = word("session"),
                      .beat = count("beat"),
                      .is_finished = json.at("finished").get<bool>(),
                      .catalog_revision = count("catalog_revision"),
                      .viewers = count("viewers"),
                      .process = {word("host"), word("machine_id"), word("boot_id"), count("pid_namespace"),
                                  static_cast<pid_t>(count("pid")), count("start_ticks")},
                      .folder_inode = count("folder_inode")};
    if (!json.at("step").is_null()) state.step = ToInteger(json.at("step"));
    if (json.contains("debug") && !json.at("debug").is_null()) state.debug = ToDebugStatus(json.at("debug"));
    return state;
  });
}

std::string EncodeCatalog(std::span<const TensorInfo> tensors) {
  Json list = Json::array();
  for (const TensorInfo& tensor : tensors) list.push_back(DescribeTensor(tensor));
  return Dump({{"version", kVersion}, {"tensors", std::move(list)}});
}

Result<std::vector<TensorInfo>> DecodeCatalog(std::string_view text) {
  return Parsed(text, [](const Json& json) {
    CheckVersion(json);
    std::vector<TensorInfo> tensors;
    for (const Json& tensor : json.at("tensors")) tensors.push_back(ToTensorInfo(tensor));
    return tensors;
  });
}

std::string EncodeRequest(const ViewerRequest& request) {
  Json views = Json::array();
  for (const View& view : request.views) {
    views.push_back({{"name", view.name},
                     {"mode", kModeNames[static_cast<size_t>(view.mode)]},
                     {"window", view.window},
                     {"slice", view.slice},
                     {"region", {view.region.top, view.region.left, view.region.height, view.region.width}},
                     {"size", {view.most_rows, view.most_columns}},
                     {"flat", view.flat}});
  }
  return Dump({{"version", kVersion},
               {"lease", request.lease},
               {"fps", request.frames_per_second},
               {"views", std::move(views)}});
}

Result<ViewerRequest> DecodeRequest(std::string_view text) {
  return Parsed(text, [](const Json& json) {
    CheckVersion(json);
    ViewerRequest request = ToRequest(json);
    request.lease = ToInteger(json.at("lease"));
    return request;
  });
}

Result<ViewerRequest> DecodeViews(std::string_view text) { return Parsed(text, ToRequest); }

std::string DescribeTensors(std::span<const TensorInfo> tensors) {
  Json list = Json::array();
  for (const TensorInfo& tensor : tensors) {
    const std::optional<Layout> layout = ChooseLayout(tensor, false);
    list.push_back(DescribeTensor(tensor));
    list.back()["layout"] = layout ? DescribeLayout(*layout) : Json();
  }
  return Dump(list);
}

}  // namespace tensorglass::live
