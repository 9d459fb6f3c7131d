#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/recent_cache.h"
#include "formats/placement_log.h"

namespace tensorglass {

// The saved output of log_device_placement: the file that the user gave, or else those in a graph's folder.
// Thread-safe.
class PlacementLogs {
 public:
  explicit PlacementLogs(std::optional<std::string> given) : given_(std::move(given)) {}

  // Fails only if the given file cannot be read.
  Result<std::vector<LoggedPlacement>> For(const std::string& folder) const;

  const std::optional<std::string>& given() const { return given_; }

  // Changes with what `For` gives.
  uint64_t StampFor(const std::string& folder) const;

 private:
  std::vector<std::string> PathsFor(const std::string& folder) const;

  std::optional<std::string> given_;
  mutable RecentCache<std::vector<LoggedPlacement>> files_{64};
};

// Fails if a log was given and cannot be read.
Result<void> CheckPlacementLog(const std::optional<std::string>& given);

}  // namespace tensorglass
