#include "formats/debug/tfdbg_v1_listing.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <unordered_set>

#include "base/text.h"
#include "formats/debug/tfdbg_names.h"

namespace tensorglass::tfdbg::v1 {
namespace {

constexpr std::string_view kDevicePrefix = "_tfdbg_device_";
constexpr std::string_view kPartitionPrefix = "_tfdbg_graph_";
constexpr std::string_view kCallPrefix = "_tfdbg_core_metadata_sessionrun";

// Names are read from the right, since a node's own may hold underscores.
std::string_view TakeLastPart(std::string_view& name) {
  const size_t separator = name.rfind('_');
  const std::string_view part = name.substr(separator + 1);
  name = name.substr(0, separator == std::string_view::npos ? 0 : separator);
  return part;
}

uint64_t TimeOf(std::string_view name) {
  std::string_view stamp = TakeLastPart(name);
  return ParseNumber<uint64_t>(TakeUntil(stamp, '-')).value_or(0);
}

// From ",job_ps,task_0,device_XLA_CPU_0" to "/job:ps/task:0/device:XLA_CPU:0".
std::string DeviceOf(std::string_view encoded) {
  std::string device;
  while (!encoded.empty()) {
    std::string part(TakeUntil(encoded, ','));
    if (part.empty()) continue;
    if (part.starts_with("device_")) part[part.rfind('_')] = ':';
    if (const size_t first = part.find('_'); first != std::string::npos) part[first] = ':';
    device += '/' + part;
  }
  return EscapeInvalidUtf8(device);
}

// "log_0_DebugIdentity_1798171698751531", perhaps with "-1" after it.
std::optional<TensorFile> ParseTensorFile(std::string_view scope, std::string_view name) {
  std::string_view stamp = TakeLastPart(name);
  const auto time = ParseNumber<uint64_t>(TakeUntil(stamp, '-'));
  const auto copy = stamp.empty() ? 0 : ParseNumber<uint32_t>(stamp);
  const auto op =
      static_cast<size_t>(std::ranges::find(kDebugOpNames, TakeLastPart(name)) - kDebugOpNames.begin());
  const auto slot = ParseNumber<uint16_t>(TakeLastPart(name));
  if (!time || !copy || op == kDebugOpNames.size() || !slot) return std::nullopt;
  return TensorFile{.node = EscapeInvalidUtf8(JoinPath(scope, name)),
                    .slot = *slot,
                    .op = static_cast<DebugOp>(op),
                    .time = *time,
                    .copy = *copy};
}

std::vector<FolderEntry> Enter(const std::string& path, RunListing& listing) {
  listing.folders.push_back({path, StatPath(path).value_or(FileStatus())});
  IoResult<std::vector<FolderEntry>> entries = ListFolder(path);
  if (entries) return std::move(*entries);
  if (!IsMissing(entries.error())) listing.findings.push_back(DescribeIoError(path, entries.error()));
  return {};
}

void ListDevice(const std::string& folder, const std::string& name, RunListing& listing) {
  const auto device = static_cast<uint32_t>(listing.devices.size());
  listing.devices.push_back(DeviceOf(std::string_view(name).substr(kDevicePrefix.size())));
  for (std::vector<std::string> scopes = {""}; !scopes.empty();) {
    const std::string scope = std::move(scopes.back());
    scopes.pop_back();
    const std::string below = scope.empty() ? name : JoinPath(name, scope);
    for (const FolderEntry& entry : Enter(JoinPath(folder, below), listing)) {
      if (entry.type == FileType::kFolder && !entry.is_link) scopes.push_back(JoinPath(scope, entry.name));
      if (entry.type != FileType::kRegular) continue;
      if (scope.empty() && entry.name.starts_with(kPartitionPrefix)) {
        listing.partitions.push_back({device, TimeOf(entry.name), JoinPath(below, entry.name)});
      } else if (std::optional<TensorFile> file = ParseTensorFile(scope, entry.name)) {
        file->device = device;
        file->path = JoinPath(below, entry.name);
        listing.tensors.push_back(std::move(*file));
      }
    }
  }
}

}  // namespace

RunListing ListRun(const std::string& folder) {
  RunListing listing;
  std::vector<FolderEntry> entries = Enter(folder, listing);
  std::ranges::sort(entries, NaturalLess, &FolderEntry::name);
  for (const FolderEntry& entry : entries) {
    if (entry.type == FileType::kFolder && entry.name.starts_with(kDevicePrefix)) {
      ListDevice(folder, entry.name, listing);
    } else if (entry.type == FileType::kRegular && entry.name.starts_with(kCallPrefix)) {
      std::string_view rest = std::string_view(entry.name).substr(kCallPrefix.size());
      const uint64_t number = ParseNumber<uint64_t>(TakeUntil(rest, '_')).value_or(0);
      listing.calls.push_back({number, TimeOf(entry.name), entry.name});
    }
  }
  std::ranges::sort(listing.partitions, {}, [](const auto& file) { return std::tie(file.time, file.path); });
  std::ranges::stable_sort(listing.calls, {}, &CallFile::time);
  // Each task of a cluster describes the call anew.
  std::unordered_set<uint64_t> numbers;
  std::erase_if(listing.calls, [&](const CallFile& call) { return !numbers.insert(call.number).second; });
  return listing;
}

IoResult<std::vector<std::string>> ListRunFolders(const std::string& folder) {
  const IoResult<std::vector<FolderEntry>> entries = ListFolder(folder);
  if (!entries) return tl::make_unexpected(entries.error());
  std::vector<std::string> runs;
  bool is_run = false;
  for (const FolderEntry& entry : *entries) {
    is_run |= entry.name.starts_with(kV1Prefix);
    if (entry.type == FileType::kFolder && IsRunFolderName(entry.name)) runs.push_back(entry.name);
  }
  std::ranges::sort(runs, NaturalLess);
  for (std::string& run : runs) run = JoinPath(folder, run);
  if (is_run) runs.insert(runs.begin(), folder);
  return runs;
}

}  // namespace tensorglass::tfdbg::v1
