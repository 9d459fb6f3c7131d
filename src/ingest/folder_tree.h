#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/finding.h"
#include "ingest/dump_entries.h"
#include "ingest/log_roots.h"
#include "ingest/trace_entries.h"
#include "storage/change_notifier.h"
#include "storage/files.h"
#include "store/store.h"

namespace tensorglass {

struct RunFolder {
  std::string name;  // Valid UTF-8, and no other run's.
  std::string path;
  const std::vector<std::string>& files;  // Names, in order.
  std::string_view real_path;             // Empty unless it is known, and none of the files is a link.
  bool is_due;                            // Its files may have changed since the last walk.
};

struct WalkResult {
  std::vector<GraphFile> graph_files;
  std::vector<LiveFolder> live_folders;
  std::vector<DumpPlace> dump_places;
  std::vector<TraceFile> trace_files;
  std::vector<Finding> findings;  // What stood in the way.
};

// Finds the runs, graph files, dumps and traces under the roots. It remembers each folder's listing, so that
// a walk costs system calls only for the folders that were marked since the last one. For one thread.
class FolderTree {
 public:
  using PathTest = bool (*)(const std::string& path);

  // Without a notifier, every folder is polled. A root that is a file is an event file, unless it is named
  // like a dump's or there is an `is_graph`: then it may be a graph or a trace. Without one, no trace is
  // looked for.
  FolderTree(std::vector<LogRoot> roots, ChangeNotifier* notifier, PathTest is_graph);

  // Calls `on_run` for each run, as it is found. A stop leaves out the folders that are yet to be visited.
  WalkResult Walk(const std::function<void(const RunFolder&)>& on_run, const std::stop_token& stop = {});

  // Each of these returns whether it marked anything for the next walk.
  bool MarkChanged(const std::string& folder);
  bool MarkWritten(const std::string& folder);  // A file that may be a trace was.
  bool MarkAll();                               // But those in object stores, whose polls tell every change.
  bool MarkWithin(const std::string& root);
  bool MarkReplacedRoots();
  bool MarkUnwatched();

  // Folders and files, as a measure of what marking them will cost.
  size_t CountAll() const { return all_count_; }
  size_t CountUnwatched() const { return unwatched_count_; }

 private:
  // In rising order of work.
  enum class Due { kNothing, kStatus, kListing };

  // Each list is in name order.
  struct Entries {
    std::vector<std::string> subfolders;
    std::vector<std::string> linked_folders;
    std::vector<std::string> event_files;
    std::vector<std::string> graph_files;
    std::vector<std::string> temporary_files;
    std::vector<std::string> broken_links;
    DumpEntries dumps;
    bool has_linked_event_file = false;
  };

  struct Folder {
    Due due = Due::kListing;
    uint64_t last_walk = 0;
    std::optional<FileStatus> status;
    std::error_code error;
    bool is_watched = false;
    bool is_settled = false;  // The status was old enough at listing for any later change to alter it.
    Entries entries;
    std::vector<uint64_t> graph_stamps;  // One for each of the graph files.
    TraceEntries traces;
  };

  class Walker;

  // Returns whether the folder was listed again.
  bool List(const std::string& path, Folder& folder);
  static Entries Classify(const std::string& path, std::vector<FolderEntry> listing);
  void ForgetUnvisited();

  std::vector<LogRoot> roots_;
  ChangeNotifier* notifier_;
  PathTest is_graph_;
  std::unordered_map<std::string, Folder> folders_;  // By path.
  uint64_t walks_ = 0;
  size_t all_count_ = 0;
  size_t unwatched_count_ = 0;
};

}  // namespace tensorglass
