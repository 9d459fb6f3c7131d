#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/graph/blob.h"
#include "store/run.h"
#include "store/tag_table.h"

namespace tensorglass {

// A graph or a trace in an event file.
struct LoggedItem {
  std::string tag;
  Blob blob;
};

// In the order of the run's files, and within a file as they were written.
std::vector<LoggedItem> ItemsOf(const Run& run, const TagTable& tags, std::string_view plugin,
                                std::optional<std::string_view> only_tag = std::nullopt);

// Whether the run holds anything besides graphs and traces, under a tag that counts.
bool HasLoggedValues(const Run& run, const TagTable& tags,
                     const std::function<bool(std::string_view)>& counts);

}  // namespace tensorglass
