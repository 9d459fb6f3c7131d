#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "ingest/file_follower.h"

namespace tensorglass {

struct RunListing {
  std::string path;
  std::vector<std::string> file_names;  // In order.
  std::string real_path;                // As in RunFolder.

  bool operator==(const RunListing&) const = default;
};

// In bytes, as of now.
uint64_t TotalSize(const RunListing& listing);

// The files of a run that may have changed.
struct DueFiles {
  bool all = false;
  std::set<std::string> names;

  bool any() const { return all || !names.empty(); }
};

// Keeps up with the event files of one run. For one thread at a time.
class RunFollower {
 public:
  RunFollower(RangeScanner& scanner, ThreadPool& pool) : scanner_(scanner), pool_(pool) {}

  // Returns whether files() changed. When the listing has changed, all files must be due.
  bool Refresh(const RunListing& listing, const DueFiles& due, const RangeScanner::OnProgress& on_progress);

  // A file that only repeats another is among them with a finding and no contents.
  const Run::Files& files() const { return files_; }

 private:
  struct Followed {
    FileFollower follower;
    std::shared_ptr<const EventFile> snapshot;
    std::shared_ptr<const EventFile> as_copy;
  };

  // Each name that is a copy, with the name of the file that it repeats.
  std::map<std::string, std::string> FindCopies() const;

  RangeScanner& scanner_;
  ThreadPool& pool_;
  std::string path_;
  std::map<std::string, Followed> followed_;  // By name.
  Run::Files files_;
};

}  // namespace tensorglass
