#include "cli/flags/sample_counts.h"

#include <sstream>

#include "base/text.h"

namespace tensorglass::cli {

std::optional<SampleCounts> ParseSampleCounts(const std::string& list) {
  SampleCounts counts;
  std::istringstream items(list);
  for (std::string item; std::getline(items >> std::ws, item, ',');) {
    std::string_view value = item;
    const std::string_view plugin = TakeUntil(value, '=');
    const std::optional<uint64_t> count = ParseNumber<uint64_t>(value);
    if (!count) return std::nullopt;
    counts[std::string(plugin)] = *count;
  }
  return counts;
}

}  // namespace tensorglass::cli
