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
#include "ingest/bucket_roots.h"
#include "ingest/graph_files.h"

namespace tensorglass {
namespace {

namespace fs = std::filesystem;

// Some file systems keep times to the second or two, so a later change can leave a recent time as it was.
constexpr double kCoarsestTimestamp = 3;

// Empty if there is none.
fs::path RealPathOf(const LogRoot& root) {
  std::error_code ignored;
  return IsUrl(root.path) ? fs::path() : fs::canonical(root.path, ignored);
}

std::set<FileIdentity> AncestorsOf(const std::vector<LogRoot>& roots) {
  std::set<FileIdentity> ancestors;
  for (const LogRoot& root : roots) {
    for (fs::path path = RealPathOf(root); path.has_relative_path();) {
      path = path.parent_path();
      if (const auto status = StatPath(path)) ancestors.insert(status->identity);
    }
  }
  return ancestors;
}

// Reported together, since a sweep can have one in each of thousands of runs.
struct PassedOver {
  std::string first;
  size_t count = 0;

  void Add(const std::string& folder, const std::vector<std::string>& names) {
    if (count == 0 && !names.empty()) first = JoinPath(folder, names.front());
    count += names.size();
  }
};

Finding DescribeMissingRoot(const std::string& path) {
  if (IsUrl(path)) {
    return {
        problems::kPathNotFound, path, "The bucket has no folder or file of this name yet.",
        "Check the URL: it must name a whole folder, not the start of one's name. If the training has not "
        "started, wait: a running server notices when it appears."};
  }
  return {problems::kPathNotFound, path, "This log folder does not exist yet.",
          "Check the path. If the training has not started, wait: a running server notices when it appears."};
}

}  // namespace

// One walk. Links come after all real folders, so a folder with several paths is named by its own.
class FolderTree::Walker {
 public:
  Walker(FolderTree& tree, const std::function<void(const RunFolder&)>& on_run)
      : tree_(tree), on_run_(on_run), ancestors_(AncestorsOf(tree.roots_)) {}

  WalkResult Run(const std::stop_token& stop) {
    for (const LogRoot& root : WithoutUnlisted(tree_.roots_)) {
      folders_.push_back({.path = root.path,
                          .name = root.label,
                          .real_path = RealPathOf(root),
                          .is_root = true,
                          .may_have_moved = true});
    }
    while ((!folders_.empty() || !links_.empty()) && !stop.stop_requested()) {
      std::deque<Pending>& queue = folders_.empty() ? links_ : folders_;
      const Pending pending = std::move(queue.front());
      queue.pop_front();
      Visit(pending);
    }
    if (temporary_files_.count > 0) {
      findings_.push_back(
          {problems::kTemporaryFile, temporary_files_.first,
           fmt::format("Passed over {} named like a hidden or half-copied event file.",
                       CountOf(temporary_files_.count, "file")),
           "Nothing, if a copy is under way. To have a file read, remove the dot from the start "
           "of its name, or the download's ending from its end."});
    }
    if (broken_links_.count > 0) {
      findings_.push_back(
          {problems::kBrokenLink, broken_links_.first,
           fmt::format("Passed over {} whose target is missing.", CountOf(broken_links_.count, "link")),
           "If it should lead to logs, mount the disk that it points to, or mend the link."});
    }
    return {std::move(graph_files_), std::move(live_folders_), std::move(dump_places_),
            std::move(trace_files_), std::move(findings_)};
  }

 private:
  struct Pending {
    std::string path;
    std::string name;
    std::string real_path;  // Empty below a link.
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
    ReportGraphFiles(pending, folder, is_due);
    ReportDumps(pending, folder);
    ReportTraces(pending, folder, is_due && !relisted);

    const bool children_may_have_moved = relisted || replaced;
    for (const std::string& name : folder.entries.subfolders) {
      if (ReportLiveFolder(pending, name)) continue;
      folders_.push_back({.path = JoinPath(pending.path, name),
                          .name = JoinPath(pending.name, name),
                          .real_path = pending.real_path.empty() ? "" : JoinPath(pending.real_path, name),
                          .may_have_moved = children_may_have_moved});
    }
    for (const std::string& name : folder.entries.linked_folders) {
      links_.push_back({.path = JoinPath(pending.path, name),
                        .name = JoinPath(pending.name, name),
                        .is_link = true,
                        .may_have_moved = true});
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
    if (std::optional<Finding> trouble = pending.is_root ? DiagnoseListing(pending.path) : std::nullopt) {
      findings_.push_back(std::move(*trouble));
    } else if (folder.error && !IsMissing(folder.error)) {
      findings_.push_back(DescribeIoError(pending.path, folder.error));
    } else if (folder.error && pending.is_root) {
      findings_.push_back(DescribeMissingRoot(pending.path));
    }
    temporary_files_.Add(pending.path, folder.entries.temporary_files);
    broken_links_.Add(pending.path, folder.entries.broken_links);

    if (folder.entries.event_files.empty()) return;
    const bool is_one_file = folder.status && folder.status->type == FileType::kRegular;
    const std::string path = is_one_file ? fs::path(pending.path).parent_path().string() : pending.path;
    std::string_view real_path;
    if (!is_one_file && !folder.entries.has_linked_event_file) real_path = pending.real_path;
    on_run_({UniqueName(pending.name, run_names_), path, folder.entries.event_files, real_path, is_due});
  }

  void ReportGraphFiles(const Pending& pending, Folder& folder, bool is_due) {
    const std::vector<std::string>& names = folder.entries.graph_files;
    const bool is_named = folder.status && folder.status->type == FileType::kRegular;
    folder.graph_stamps.resize(names.size());
    for (size_t i = 0; i < names.size(); ++i) {
      std::string path = is_named ? pending.path : JoinPath(pending.path, names[i]);
      const std::string name =
          is_named && !pending.name.empty() ? pending.name : JoinPath(pending.name, names[i]);
      if (is_due) folder.graph_stamps[i] = StampOf(path);
      graph_files_.push_back({std::move(path), EscapeInvalidUtf8(name), is_named, folder.graph_stamps[i]});
    }
  }

  void ReportDumps(const Pending& pending, const Folder& folder) {
    const auto add = [this](DumpKind kind, std::string path, const std::string& name) {
      dump_places_.push_back({kind, std::move(path), UniqueName(name, dump_names_)});
    };
    const DumpEntries& dumps = folder.entries.dumps;
    if (folder.status && folder.status->type == FileType::kRegular) {
      if (dumps.has_tfdbg_v2) add(DumpKind::kTfdbgV2, fs::path(pending.path).parent_path(), pending.name);
      if (!dumps.captures.empty()) add(DumpKind::kCapture, pending.path, pending.name);
      return;
    }
    if (dumps.has_tfdbg_v2) add(DumpKind::kTfdbgV2, pending.path, pending.name);
    if (dumps.has_tfdbg_v1) add(DumpKind::kTfdbgV1, pending.path, pending.name);
    for (const std::string& name : dumps.captures)
      add(DumpKind::kCapture, JoinPath(pending.path, name), JoinPath(pending.name, name));
  }

  void ReportTraces(const Pending& pending, Folder& folder, bool may_have_changed) {
    const bool is_named = folder.status && folder.status->type == FileType::kRegular;
    if (may_have_changed && !is_named) folder.traces.Refresh(pending.path);
    for (const TraceEntries::Entry& entry : folder.traces.entries()) {
      if (!entry.is_trace || !entry.status) continue;
      // A link such as `latest` would count its work twice.
      if (!traces_seen_.insert(entry.status->identity).second) continue;
      std::string path = is_named ? pending.path : JoinPath(pending.path, entry.name);
      const std::string name =
          is_named && !pending.name.empty() ? pending.name : JoinPath(pending.name, entry.name);
      trace_files_.push_back(
          {std::move(path), UniqueName(name, trace_names_), entry.status->size, entry.status->modified});
    }
  }

  // Returns whether the subfolder is a live channel's. That is not entered: its files change many times a
  // second, and each change would start a walk.
  bool ReportLiveFolder(const Pending& parent, const std::string& name) {
    if ((name != "tensorglass" && name != "beholder") || !parent.path.ends_with("/plugins")) return false;
    const std::string run = fs::path(parent.name).parent_path();
    live_folders_.push_back(
        {run.empty() ? "." : EscapeInvalidUtf8(run), JoinPath(parent.path, name), name == "beholder"});
    return name == "tensorglass";
  }

  // Escaping can make two names alike.
  static std::string UniqueName(const std::string& relative_path, std::unordered_set<std::string>& taken) {
    const std::string plain = relative_path.empty() ? "." : EscapeInvalidUtf8(relative_path);
    std::string name = plain;
    for (int copy = 2; !taken.insert(name).second; ++copy) name = fmt::format("{} ({})", plain, copy);
    return name;
  }

  FolderTree& tree_;
  const std::function<void(const RunFolder&)>& on_run_;
  const std::set<FileIdentity> ancestors_;
  std::set<FileIdentity> visited_;
  std::unordered_set<std::string> run_names_;
  std::unordered_set<std::string> dump_names_;
  std::unordered_set<std::string> trace_names_;
  std::set<FileIdentity> traces_seen_;
  std::deque<Pending> folders_;
  std::deque<Pending> links_;
  std::vector<GraphFile> graph_files_;
  std::vector<LiveFolder> live_folders_;
  std::vector<DumpPlace> dump_places_;
  std::vector<TraceFile> trace_files_;
  std::vector<Finding> findings_;
  PassedOver temporary_files_;
  PassedOver broken_links_;
};

FolderTree::FolderTree(std::vector<LogRoot> roots, ChangeNotifier* notifier, PathTest is_graph)
    : roots_(std::move(roots)), notifier_(notifier), is_graph_(is_graph) {}

WalkResult FolderTree::Walk(const std::function<void(const RunFolder&)>& on_run,
                            const std::stop_token& stop) {
  ++walks_;
  WalkResult result = Walker(*this, on_run).Run(stop);
  ForgetUnvisited();
  return result;
}

bool FolderTree::List(const std::string& path, Folder& folder) {
  if (folder.status->type != FileType::kFolder) {
    folder = {.due = folder.due, .last_walk = folder.last_walk, .status = folder.status};
    if (folder.status->type != FileType::kRegular) return true;
    Entries& entries = folder.entries;
    entries.dumps = ClassifyDumpFile(fs::path(path).filename().string());
    if (entries.dumps.has_tfdbg_v2 || !entries.dumps.captures.empty()) return true;
    if (is_graph_ != nullptr && folder.traces.TakeNamed(path)) return true;
    const bool is_graph = is_graph_ != nullptr && is_graph_(path);
    std::vector<std::string>& names = is_graph ? entries.graph_files : entries.event_files;
    names.push_back(fs::path(path).filename());
    return true;
  }

  // Watch first, so that no change falls between the listing and the watch.
  folder.is_watched =
      notifier_ != nullptr && !IsUrl(path) && notifier_->Watch(path, folder.status->identity.device);
  folder.is_settled = UnixSeconds() - folder.status->modified > kCoarsestTimestamp;
  IoResult<std::vector<FolderEntry>> entries = ListFolder(path);
  folder.error = entries ? std::error_code() : entries.error();
  if (!entries) folder.is_watched = false;
  if (!entries && !IsMissing(entries.error())) return false;

  std::vector<FolderEntry> listing = std::move(entries).value_or(std::vector<FolderEntry>());
  if (is_graph_ != nullptr) folder.traces.Take(path, listing);
  folder.entries = Classify(path, std::move(listing));
  // A link's target changes, or comes to be, without a word to the folder that holds the link.
  if (!folder.entries.broken_links.empty()) folder.is_settled = folder.is_watched = false;
  if (folder.entries.dumps.is_doubtful) folder.is_settled = folder.is_watched = false;
  if (folder.entries.has_linked_event_file || folder.traces.has_link()) folder.is_watched = false;
  return true;
}

FolderTree::Entries FolderTree::Classify(const std::string& path, std::vector<FolderEntry> listing) {
  Entries entries{.dumps = TakeDumpEntries(path, listing)};
  std::erase_if(listing, [](const FolderEntry& entry) {
    return entry.type == FileType::kOther ||
           (entry.type == FileType::kRegular && ClassifyFileName(entry.name) == EventFileName::kNo &&
            !HasGraphFileName(entry.name));
  });
  std::ranges::sort(listing, NaturalLess, &FolderEntry::name);
  for (FolderEntry& entry : listing) {
    if (entry.type == FileType::kMissing) {
      if (entry.is_link) entries.broken_links.push_back(std::move(entry.name));
    } else if (entry.type == FileType::kFolder) {
      (entry.is_link ? entries.linked_folders : entries.subfolders).push_back(std::move(entry.name));
    } else if (ClassifyFileName(entry.name) == EventFileName::kNo) {
      entries.graph_files.push_back(std::move(entry.name));
    } else if (ClassifyFileName(entry.name) == EventFileName::kTemporary) {
      entries.temporary_files.push_back(std::move(entry.name));
    } else {
      entries.has_linked_event_file |= entry.is_link;
      entries.event_files.push_back(std::move(entry.name));
    }
  }
  KeepLastCheckpoint(entries.graph_files);
  return entries;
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
    const size_t count = 1 + folder.entries.event_files.size() + folder.entries.graph_files.size() +
                         folder.traces.entries().size();
    if (!IsUrl(path)) {
      all_count_ += count;
      if (!folder.is_watched) unwatched_count_ += count;
    }
    ++entry;
  }
}

bool FolderTree::MarkChanged(const std::string& folder) {
  const auto known = folders_.find(folder);
  if (known == folders_.end()) return false;
  known->second.due = Due::kListing;
  return true;
}

bool FolderTree::MarkWritten(const std::string& folder) {
  const auto known = folders_.find(folder);
  if (known == folders_.end()) return false;
  known->second.due = std::max(known->second.due, Due::kStatus);
  return true;
}

bool FolderTree::MarkAll() {
  for (auto& [path, folder] : folders_) {
    if (!IsUrl(path)) folder.due = std::max(folder.due, Due::kStatus);
  }
  return all_count_ > 0;
}

bool FolderTree::MarkWithin(const std::string& root) {
  for (auto& [path, folder] : folders_) {
    if (IsWithin(path, root)) folder.due = std::max(folder.due, Due::kStatus);
  }
  return true;
}

bool FolderTree::MarkReplacedRoots() {
  bool marked = false;
  for (const LogRoot& root : roots_) {
    if (IsUrl(root.path)) continue;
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
    if (!folder.is_watched && !IsUrl(path)) folder.due = std::max(folder.due, Due::kStatus);
  }
  return true;
}

}  // namespace tensorglass
