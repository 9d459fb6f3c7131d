// What the prompt and Python are pointed at: the dumps and the trainers under one path.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "analysis/debug/dump_library.h"
#include "ingest/log_roots.h"
#include "live/workers.h"

namespace tensorglass::debug {

struct DumpSearch {
  std::optional<ListedDump> culprit;
  std::vector<Finding> damage;
  // A sentence for each dump that could not be judged. With any, having no culprit proves nothing.
  std::vector<std::string> gaps;
};

// Thread-safe. It opens no event file.
class Target : public std::enable_shared_from_this<Target> {
 public:
  // The path need not exist yet. Nothing is found until Scan.
  static Result<std::shared_ptr<Target>> At(const std::string& path);
  explicit Target(LogRoot root) : root_(std::move(root)) {}

  const std::string& path() const { return root_.path; }
  const DumpLibrary& library() const { return library_; }

  // Fails if the path itself cannot be read.
  Result<void> Scan(const std::stop_token& stop = {});
  // Scans so seldom that it takes a small share of the time, however large the tree is.
  void ScanIfDue();

  std::vector<ListedDump> Dumps() const;
  // Those with a debugger or without, but not Beholder's.
  std::vector<live::Worker> Workers() const;
  // The folders that the last scan could not enter.
  std::vector<Finding> Obstacles() const;

  // Fails only for a wrong allowance. `go_on` is told how many are done, and may end the search.
  Result<DumpSearch> Search(const std::vector<ListedDump>& dumps, const std::optional<Allowance>& allowance,
                            const std::function<bool(size_t)>& go_on) const;

  // The cause and the fix, for a path that has no dump.
  std::string ExplainNoDump() const;

 private:
  struct Found {
    std::vector<DumpPlace> places;
    std::vector<LiveFolder> folders;
    std::vector<Finding> obstacles;
    live::Clock::time_point next_scan;
  };

  Found found() const;

  LogRoot root_;
  DumpLibrary library_;
  live::Workers workers_;
  mutable std::mutex mutex_;
  Found found_;
};

// The cause and the fix, for a dump that tells of no tensor whether it is finite. Else empty.
std::string WhyNotJudged(const DumpIndex& index, std::string_view name);

// Its name; or, for the dump that is the target itself, the end of its path.
std::string TitleOf(const DumpPlace& place);

}  // namespace tensorglass::debug
