#include "cli/flags/logdir_spec.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "storage/files.h"

namespace tensorglass::cli {

std::vector<NamedPath> SplitLogdirSpec(std::string_view spec) {
  std::vector<NamedPath> items;
  while (!spec.empty()) {
    const std::string_view item = TakeUntil(spec, ',');
    if (item.empty()) continue;
    const size_t colon = item.find(':');
    if (colon == std::string_view::npos || item.starts_with('/') || item.substr(colon).starts_with("://")) {
      items.push_back({"", std::string(item)});
    } else {
      items.push_back({EscapeInvalidUtf8(item.substr(0, colon)), std::string(item.substr(colon + 1))});
    }
  }
  return items;
}

Result<std::vector<LogRoot>> MakeNamedRoots(std::vector<std::string> paths, std::string_view spec) {
  std::map<std::string, std::string> name_of_path;
  for (const NamedPath& item : SplitLogdirSpec(spec)) {
    const Result<std::vector<LogRoot>> alone = MakeLogRoots({item.path});
    if (!alone) return Failure(alone.error());
    if (!item.name.empty()) name_of_path.try_emplace(alone->front().path, item.name);
    paths.push_back(item.path);
  }
  if (paths.empty())
    return Failure("--logdir_spec names no folder. Give a list such as old:logs/a,new:logs/b.");
  Result<std::vector<LogRoot>> roots = MakeLogRoots(paths);
  if (!roots) return roots;

  const auto name_of = [&](const LogRoot& root) {
    const auto named = name_of_path.find(root.path);
    return named == name_of_path.end() ? root.label : named->second;
  };
  std::multiset<std::string> names;
  for (const LogRoot& root : *roots) names.insert(name_of(root));
  for (LogRoot& root : *roots) {
    // Roots that share a name keep their own labels below it, or their runs would hide each other.
    const std::string name = name_of(root);
    root.label = names.count(name) > 1 ? JoinPath(name, root.label) : name;
  }
  return roots;
}

std::optional<std::string> AdviseOnPath(const std::string& path) {
  const auto exists = [](const std::string& typed) {
    const Result<std::vector<LogRoot>> roots = MakeLogRoots({typed});
    return roots && (IsUrl(roots->front().path) || StatPath(roots->front().path));
  };
  if (exists(path)) return std::nullopt;
  if (path.starts_with("logdir="))
    return fmt::format("\"{0}\" is taken as a path. Did you mean --{0}?", path);
  if (path.find_first_of(",:") == std::string::npos) return std::nullopt;
  if (std::ranges::none_of(SplitLogdirSpec(path), exists, &NamedPath::path)) return std::nullopt;
  return fmt::format("\"{}\" is taken as one path. For a list of folders, or names, use --logdir_spec.",
                     path);
}

}  // namespace tensorglass::cli
