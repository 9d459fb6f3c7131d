#include "formats/placement_log.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "model/device_name.h"

namespace tensorglass {
namespace {

constexpr size_t kReadSize = size_t{1} << 20;

bool IsNameCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
         std::string_view("_./->").find(c) != std::string_view::npos;
}

bool IsDeviceCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '/' || c == ':' || c == '-';
}

// Takes the name that `text` ends with. A colour code before it ends in a letter, which is not the name's.
std::string_view LastName(std::string_view text) {
  size_t begin = text.size();
  while (begin > 0 && IsNameCharacter(text[begin - 1])) --begin;
  const size_t escape = text.find_last_not_of("[;0123456789", begin == 0 ? 0 : begin - 1);
  if (begin > 0 && escape != std::string_view::npos && text[escape] == '\x1b') {
    begin = std::min(text.find('m', begin), text.size() - 1) + 1;
  }
  return text.substr(begin);
}

// `before` is all that comes before the device.
std::optional<LoggedPlacement> ParsePlacement(std::string_view before, std::string_view device) {
  if (before.ends_with(": ")) before.remove_suffix(2);
  if (!before.ends_with(')')) return std::nullopt;
  before.remove_suffix(1);
  const std::string_view op = LastName(before);
  before.remove_suffix(op.size());
  if (!before.ends_with(": (")) return std::nullopt;
  const std::string_view node = LastName(before.substr(0, before.size() - 3));

  device = {device.begin(), std::ranges::find_if_not(device, IsDeviceCharacter)};
  DeviceName name = DeviceName::Parse(device);
  // Two streams in one file can leave other text right behind the device's number.
  name.index.resize(std::min(name.index.size(), name.index.find_first_not_of("0123456789")));
  if (node.empty() || name.index.empty()) return std::nullopt;
  return LoggedPlacement{std::string(node), std::string(op), name.ToString()};
}

void ParseLines(std::string_view text, std::vector<LoggedPlacement>& placements) {
  for (size_t at = text.find("/job:"); at != std::string_view::npos; at = text.find("/job:", at + 1)) {
    if (auto placement = ParsePlacement(text.substr(0, at), text.substr(at)))
      placements.push_back(std::move(*placement));
  }
}

}  // namespace

IoResult<std::vector<LoggedPlacement>> ReadPlacementLog(const ByteSource& source) {
  std::vector<LoggedPlacement> placements;
  std::string buffer(kReadSize, '\0');
  for (uint64_t offset = 0;;) {
    const IoResult<size_t> count = source.ReadAt(offset, buffer);
    if (!count) return tl::make_unexpected(count.error());
    std::string_view text(buffer.data(), *count);
    const bool is_last = *count < buffer.size();
    const size_t last_break = text.find_last_of("\r\n");
    if (!is_last && last_break != std::string_view::npos) text = text.substr(0, last_break + 1);
    // Without its zero bytes, UTF-16, which PowerShell writes, reads as ASCII.
    const auto zeros = std::ranges::remove(buffer.begin(), buffer.begin() + std::ssize(text), '\0');
    ParseLines({buffer.begin(), zeros.begin()}, placements);
    if (is_last) return placements;
    offset += text.size();
  }
}

}  // namespace tensorglass
