// TensorBoard's --samples_per_plugin: `plugin=count`, with commas between them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace tensorglass::cli {

using SampleCounts = std::map<std::string, uint64_t>;

std::optional<SampleCounts> ParseSampleCounts(const std::string& list);

}  // namespace tensorglass::cli
