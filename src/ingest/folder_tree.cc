#include "ingest/folder_tree.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <set>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

#include "base/clock.h"
#include "base/text.h"

namespace tensorglass {
namespace {

namespace fs = std::filesystem;

// Some file systems keep times to the second or two, so a later change can leave a recent time as it was.
constexpr double kCoarsestTimestamp = 3;

std::set<FileIdentity> AncestorsOf(const std::vector<LogRoot>& roots) {
  std::set<FileIdentity> ancestors;
  for (const LogRoot& root : roots) {
    std::error_code ignored;
    for (fs::path path = fs::canonical(root.path, ignored); path.has_relative_path();) {
      path = path.parent_path();
      if (const auto status = StatPath(path)) ancestors.insert(status->identity);
    }
  }
  return ancestors;
}

Finding DescribeMissingRoot(const std::string& path) {
  return {problems::kPathNotFound, path, "This log folder does not exist yet.",
          "Check the path. If the training has not started, wait: a running server notices when it appears."};
}

}  // namespace

// One walk. Links come after all real folders, so a folder with several paths is named by its own.
class FolderTree::Walker {
 public:
  Walker(FolderTree& tree, const std::function<void(const RunFolder&)>& on_run)
      : tree_(tree), on_run_(on_run), ancestors_(AncestorsOf(tree.roots_)) {}

  std::vector<Finding> Run() {
    for (const LogRoot& root : tree_.roots_) {
      folders_.push_back({.path = root.path, .name = root.label, .is_root = true, .may_have_moved = true});
    }
    while (!folders_.empty() || !links_.empty()) {
      std::deque<Pending>& queue = folders_.empty() ? links_ : folders_;
      const Pending pending = std::move(queue.front());
      queue.pop_front();
      Visit(pending);
    }
    if (temporary_count_ > 0) {
      findings_.push_back(
          {problems::kTemporaryFile, first_temporary_,
           fmt::format("Passed over {} named like a hidden or half-copied event file.",
                       CountOf(temporary_count_, "file")),
           "Nothing, if a copy is under way. To have a file read, remove the dot from the start "
           "of its name, or the download's ending from its end."});
    }
    return std::move(findings_);
  }

 private:
  struct Pending {
    std::string path;
    std::string name;
    bool is_root = false;
    bool is_link = false;
    bool may_have_moved = false;  // Its parent changed, so the path may lead to another folder now.
  };

  void Visit(const Pending& pending) {
    Folder& folder = tree_.folders_[pending.path];
    if (folder.last_walk == tree_.walks_) return;  // One root lies inside another.
    const bool replaced = UpdateStatus(pending, folder);
    if (folder.status) {
      // A link to a folder above the root would drag in everything beside the logs.
      if (pending.is_link && ancestors_.contains(folder.status->identity)) return;
      if (!visited_.insert(folder.status->identity).second) return;
    }
    folder.last_walk = tree_.walks_;
    const bool relisted = folder.due == Due::kListing && tree_.List(pending.path, folder);
    const bool is_due = std::exchange(folder.due, Due::kNothing) != Due::kNothing;
    Report(pending, folder, is_due);

    const bool children_may_have_moved = relisted || replaced;
    for (const std::string& name : folder.subfolders) {
      folders_.push_back({JoinPath(pending.path, name), JoinPath(pending.name, name), false, false,
                          children_may_have_moved});
    }
    for (const std::string& name : folder.linked_folders) {
      links_.push_back({JoinPath(pending.path, name), JoinPath(pending.name, name), false, true, true});
    }
  }

  // Returns whether the path leads to another folder than before.
  static bool UpdateStatus(const Pending& pending, Folder& folder) {
    if (folder.due < Due::kStatus && !pending.may_have_moved) return false;
    const IoResult<FileStatus> status = StatPath(pending.path);
    if (!status) {
      // What was loaded outlasts a failing mount, but not a deletion.
      if (IsMissing(status.error())) folder = {};
      folder.error = status.error();
      folder.is_watched = false;
      folder.due = Due::kNothing;
      return false;
    }
    const bool replaced = !folder.status || folder.status->identity != status->identity;
    const bool doubtful = folder.due == Due::kStatus && !folder.is_settled;
    if (folder.status != *status || folder.error || doubtful) folder.due = Due::kListing;
    folder.status = *status;
    return replaced;
  }

  void Report(const Pending& pending, const Folder& folder, bool is_due) {
    if (folder.error && !IsMissing(folder.error)) {
      findings_.push_back(DescribeIoError(pending.path, folder.error));
    } else if (folder.error && pending.is_root) {
      findings_.push_back(DescribeMissingRoot(pending.path));
    }
    if (!folder.temporary_files.empty() && temporary_count_ == 0) {
      first_temporary_ = JoinPath(pending.path, folder.temporary_files.front());
    }
    temporary_count_ += folder.temporary_files.size();

    if (folder.event_files.empty()) return;
    const bool is_one_file = folder.status && folder.status->type == FileType::kRegular;
    const std::string path = is_one_file ? fs::path(pending.path).parent_path().string() : pending.path;
    on_run_({UniqueName(pending.name), path, folder.event_files, is_due});
  }

  // Escaping can make two names alike.
  std::string UniqueName(const std::string& relative_path) {
    const std::string plain = relative_path.empty() ? "." : EscapeInvalidUtf8(relative_path);
    std::string name = plain;
    for (int copy = 2; !names_.insert(name).second; ++copy) name = fmt::format("{} ({})", plain, copy);
    return name;
  }

  FolderTree& tree_;
  const std::function<void(const RunFolder&)>& on_run_;
  const std::set<FileIdentity> ancestors_;
  std::set<FileIdentity> visited_;
  std::unordered_set<std::string> names_;
  std::deque<Pending> folders_;
  std::deque<Pending> links_;
  std::vector<Finding> findings_;
  std::string first_temporary_;
  size_t temporary_count_ = 0;
};

FolderTree::FolderTree(std::vector<LogRoot> roots, ChangeNotifier* notifier)
    : roots_(std::move(roots)), notifier_(notifier) {}

std::vector<Finding> FolderTree::Walk(const std::function<void(const RunFolder&)>& on_run) {
  ++walks_;
  std::vector<Finding> findings = Walker(*this, on_run).Run();
  ForgetUnvisited();
  return findings;
}

bool FolderTree::List(const std::string& path, Folder& folder) {
  if (folder.status->type != FileType::kFolder) {
    folder = {.due = folder.due, .last_walk = folder.last_walk, .status = folder.status};
    if (folder.status->type == FileType::kRegular) folder.event_files = {fs::path(path).filename()};
    return true;
  }

  // Watch first, so that no change falls between the listing and the watch.
  folder.is_watched = notifier_ != nullptr && notifier_->Watch(path);
  folder.is_settled = UnixSeconds() - folder.status->modified > kCoarsestTimestamp;
  IoResult<std::vector<FolderEntry>> entries = ListFolder(path);
  folder.error = entries ? std::error_code() : entries.error();
  if (!entries) folder.is_watched = false;
  if (!entries && !IsMissing(entries.error())) return false;

  folder.subfolders.clear();
  folder.linked_folders.clear();
  folder.event_files.clear();
  folder.temporary_files.clear();
  if (!entries) return true;
  for (FolderEntry& entry : *entries) {
    const EventFileName kind = ClassifyFileName(entry.name);
    // A link's target changes, or comes to be, without a word to the folder that holds the link.
    if (entry.type == FileType::kMissing) folder.is_settled = folder.is_watched = false;
    if (entry.type == FileType::kFolder) {
      (entry.is_link ? folder.linked_folders : folder.subfolders).push_back(std::move(entry.name));
    } else if (entry.type == FileType::kRegular && kind != EventFileName::kNo) {
      if (entry.is_link) folder.is_watched = false;
      (kind == EventFileName::kYes ? folder.event_files : folder.temporary_files)
          .push_back(std::move(entry.name));
    }
  }
  for (auto* names :
       {&folder.subfolders, &folder.linked_folders, &folder.event_files, &folder.temporary_files}) {
    std::ranges::sort(*names, NaturalLess);
  }
  return true;
}

void FolderTree::ForgetUnvisited() {
  all_count_ = unwatched_count_ = 0;
  for (auto entry = folders_.begin(); entry != folders_.end();) {
    const auto& [path, folder] = *entry;
    if (folder.last_walk != walks_) {
      if (notifier_ != nullptr) notifier_->Forget(path);
      entry = folders_.erase(entry);
      continue;
    }
    all_count_ += 1 + folder.event_files.size();
    if (!folder.is_watched) unwatched_count_ += 1 + folder.event_files.size();
    ++entry;
  }
}

bool FolderTree::Mark(const Change& change) {
  if (change.kind == Change::Kind::kUnknown) {
    for (auto& [path, folder] : folders_) folder.due = std::max(folder.due, Due::kStatus);
    return true;
  }
  const bool is_content = change.kind == Change::Kind::kContent;
  const auto folder = folders_.find(change.folder);
  if (folder == folders_.end() || (is_content && ClassifyFileName(change.name) != EventFileName::kYes)) {
    return false;
  }
  folder->second.due = std::max(folder->second.due, is_content ? Due::kFiles : Due::kListing);
  return true;
}

bool FolderTree::MarkReplacedRoots() {
  bool marked = false;
  for (const LogRoot& root : roots_) {
    const auto folder = folders_.find(root.path);
    const IoResult<FileStatus> status = StatPath(root.path);
    if (folder == folders_.end() || !status || folder->second.status == *status) continue;
    folder->second.due = Due::kListing;
    marked = true;
  }
  return marked;
}

bool FolderTree::MarkUnwatched() {
  if (unwatched_count_ == 0) return false;
  for (auto& [path, folder] : folders_) {
    if (!folder.is_watched) folder.due = std::max(folder.due, Due::kStatus);
  }
  return true;
}

}  // namespace tensorglass
