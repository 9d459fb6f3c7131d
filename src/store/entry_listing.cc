#include "store/entry_listing.h"

#include <filesystem>
#include <utility>

namespace tensorglass {
namespace {

constexpr size_t kMissesBeforeListing = 64;
constexpr auto kListingLifetime = std::chrono::seconds(1);
// Listing more could cost more than it spares.
constexpr size_t kMostListed = 10'000;

std::optional<std::unordered_set<std::string>> ListEntryPaths(const std::string& folder) {
  std::unordered_set<std::string> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (paths.size() == kMostListed) return std::nullopt;
    paths.insert(entry->path());
  }
  if (error) return std::nullopt;
  return paths;
}

}  // namespace

bool EntryListing::MayHave(const std::string& entry_path) {
  const std::scoped_lock lock(mutex_);
  if (paths_ && std::chrono::steady_clock::now() - listed_ > kListingLifetime) {
    paths_.reset();
    misses_ = 0;
  }
  return !paths_ || paths_->contains(entry_path);
}

// A folder that cannot be listed is not tried again.
void EntryListing::NoteMiss(const IndexFolder& folder) {
  std::unique_lock lock(mutex_);
  if (++misses_ != kMissesBeforeListing) return;
  lock.unlock();
  auto paths = ListEntryPaths(folder.path());
  lock.lock();
  paths_ = std::move(paths);
  listed_ = std::chrono::steady_clock::now();
}

}  // namespace tensorglass
