#include "ingest/run_follower.h"

#include <atomic>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include "ingest/index.h"

namespace tensorglass {
namespace {

Finding DescribeCopy(const std::string& path, const std::string& original) {
  return {problems::kDuplicateFile, path,
          fmt::format("It repeats {}, so its points are shown once.", original),
          "Nothing, if it is a backup, a link or a copy under way."};
}

FileFollower FollowerOf(const RunListing& listing, const std::string& name) {
  return {JoinPath(listing.path, name), ProcessIndex(),
          listing.real_path.empty() ? "" : JoinPath(listing.real_path, name)};
}

}  // namespace

uint64_t TotalSize(const RunListing& listing) {
  uint64_t total = 0;
  for (const std::string& name : listing.file_names) {
    total += StatPath(JoinPath(listing.path, name)).value_or(FileStatus{}).size;
  }
  return total;
}

bool RunFollower::Refresh(const RunListing& listing, const DueFiles& due,
                          const RangeScanner::OnProgress& on_progress) {
  if (std::exchange(path_, listing.path) != listing.path) followed_.clear();
  std::map<std::string, Followed> kept;
  std::vector<Followed*> to_read;
  for (const std::string& name : listing.file_names) {
    auto known = followed_.extract(name);
    Followed& file = known ? kept.insert(std::move(known)).position->second
                           : kept.emplace(name, Followed{FollowerOf(listing, name)}).first->second;
    if (due.all || due.names.contains(name)) to_read.push_back(&file);
  }
  // Those that are left have gone from the listing.
  std::atomic<bool> has_changed = !followed_.empty() || listing.file_names.empty();
  for (auto& [name, gone] : followed_) {
    // Its follower then finds it deleted, and deletes its entry in the index.
    const IoResult<FileStatus> status = StatPath(JoinPath(path_, name));
    if (!status && IsMissing(status.error())) gone.follower.Refresh(scanner_, {});
  }
  followed_ = std::move(kept);
  pool_.ParallelFor(to_read.size(), [&](size_t i) {
    auto snapshot = to_read[i]->follower.Refresh(scanner_, on_progress);
    if (!snapshot || snapshot != to_read[i]->snapshot) has_changed = true;
    to_read[i]->snapshot = std::move(snapshot);
  });
  if (!has_changed) return false;  // Looking for copies reads the files.

  const std::map<std::string, std::string> copies = FindCopies();
  Run::Files files;
  for (const std::string& name : listing.file_names) {
    Followed& file = followed_.at(name);
    if (!file.snapshot) continue;
    const auto copy = copies.find(name);
    if (copy == copies.end()) {
      files.push_back(file.snapshot);
      continue;
    }
    const std::vector<Finding> findings = {DescribeCopy(file.snapshot->path, copy->second)};
    if (!file.as_copy || file.as_copy->findings != findings) {
      file.as_copy =
          std::make_shared<const EventFile>(EventFile{.path = file.snapshot->path, .findings = findings});
    }
    files.push_back(file.as_copy);
  }
  return std::exchange(files_, files) != files;
}

// Backups and downloads in progress are named by adding to the original's name, so they follow it in the map.
std::map<std::string, std::string> RunFollower::FindCopies() const {
  std::map<std::string, std::string> copies;
  std::map<FileIdentity, const std::string*> names;
  for (auto file = followed_.begin(); file != followed_.end(); ++file) {
    const auto& [name, followed] = *file;
    const std::optional<FileIdentity> identity = followed.follower.identity();
    if (!identity) continue;
    const auto [first, is_first] = names.emplace(*identity, &name);
    if (!is_first) copies.emplace(name, *first->second);

    for (auto other = std::next(file); other != followed_.end() && other->first.starts_with(name); ++other) {
      const bool has_suffix = std::isalnum(static_cast<unsigned char>(other->first[name.size()])) == 0;
      if (!has_suffix || copies.contains(name)) continue;
      if (followed.follower.Contains(other->second.follower)) {
        copies.emplace(other->first, name);
      } else if (other->second.follower.Contains(followed.follower)) {
        copies.emplace(name, other->first);
      }
    }
  }
  return copies;
}

}  // namespace tensorglass
