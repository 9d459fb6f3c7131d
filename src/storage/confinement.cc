#include "storage/confinement.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "storage/files.h"

namespace tensorglass {
namespace {

namespace fs = std::filesystem;

// Never freed, since threads may still read while the process exits.
std::atomic<const std::vector<std::string>*> log_folders = nullptr;

class ConfinementCategory final : public std::error_category {
 public:
  const char* name() const noexcept override { return "confinement"; }
  std::string message(int /*code*/) const override {
    return "a link leads outside the log folders, which a shared server follows only with "
           "--allow-outside-paths";
  }
};

// Empty if it cannot be told.
std::string RealPath(const std::string& path) {
  std::error_code error;
  return fs::canonical(path, error);
}

}  // namespace

// The kernel knows it already, where a real path is walked again for each of its parts.
std::string RealPathOfOpened(const std::string& path, int descriptor) {
  std::array<char, PATH_MAX> place;
  const ssize_t length =
      readlink(fmt::format("/proc/self/fd/{}", descriptor).c_str(), place.data(), place.size());
  return length < 0 || length == PATH_MAX ? RealPath(path) : std::string(place.data(), length);
}

void ConfineToFolders(std::vector<std::string> folders) {
  std::erase_if(folders, [](const std::string& folder) { return IsUrl(folder); });
  auto* spellings = new std::vector<std::string>(folders);
  // The projector opens files by their real paths.
  for (const std::string& folder : folders) {
    if (std::string real = RealPath(folder); !real.empty() && real != folder)
      spellings->push_back(std::move(real));
  }
  log_folders = spellings;
}

bool IsConfined() { return log_folders != nullptr; }

IoResult<void> CheckConfinement(const std::string& path, int descriptor) {
  const std::vector<std::string>* folders = log_folders;
  if (folders == nullptr) return {};
  const auto named =
      std::ranges::find_if(*folders, [&](const auto& folder) { return IsWithin(path, folder); });
  if (named == folders->end()) return {};  // One of the program's own files.

  const std::string place = RealPathOfOpened(path, descriptor);
  // Looked up each time, since a folder may appear later, or be a link such as `latest`.
  const auto holds_it = [&](const std::string& folder) {
    const std::string real = RealPath(folder);
    return !real.empty() && IsWithin(place, real);
  };
  if (IsWithin(place, *named) || holds_it(*named) || std::ranges::any_of(*folders, holds_it)) return {};
  return tl::make_unexpected(OutsideLogsError());
}

std::error_code OutsideLogsError() {
  static const ConfinementCategory category;
  return {1, category};
}

Finding DescribeOutsideLogs(const std::string& path) {
  return {problems::kOutsideLogs, path,
          "This link leads outside the log folders. A shared server does not follow it.",
          "Name the link or its target as one more log folder. If you trust everyone who can write to these "
          "logs, pass --allow-outside-paths."};
}

}  // namespace tensorglass
