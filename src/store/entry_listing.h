#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_set>

#include "store/index_folder.h"

namespace tensorglass {

// When many logs have no entry in the index, one listing of its folder answers for the next ones, and
// spares each a failing system call. Overlooking an entry costs only a reading of its log. Thread-safe.
class EntryListing {
 public:
  // False only if there was no such entry a moment ago.
  bool MayHave(const std::string& entry_path);
  void NoteMiss(const IndexFolder& folder);

 private:
  std::mutex mutex_;
  size_t misses_ = 0;
  std::optional<std::unordered_set<std::string>> paths_;
  std::chrono::steady_clock::time_point listed_;
};

}  // namespace tensorglass
