// TensorBoard's --logdir_spec: `[name:]path`, with commas between them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "ingest/log_roots.h"

namespace tensorglass::cli {

struct NamedPath {
  std::string name;  // May be empty.
  std::string path;
};

std::vector<NamedPath> SplitLogdirSpec(std::string_view spec);

// The roots for plain paths and a spec together. A name in the spec labels its root.
Result<std::vector<LogRoot>> MakeNamedRoots(std::vector<std::string> paths, std::string_view spec);

// Advice for a path that does not exist, but that makes sense as a spec or a flag.
std::optional<std::string> AdviseOnPath(const std::string& path);

}  // namespace tensorglass::cli
