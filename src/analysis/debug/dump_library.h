// Finds the dumps under the log folders, and keeps those that were opened last.
#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "analysis/debug/report.h"
#include "formats/debug/capture_file.h"
#include "store/store.h"

namespace tensorglass::debug {

struct ListedDump {
  DumpPlace place;
  uint64_t stamp = 0;  // Changes when the dump does.
  std::string run;     // Of a capture that lies in one.
  std::string worker;  // Of the capture that a paused worker shows.
  std::optional<CaptureHeading> heading;
};

// `places` are those that a walk found. Saved captures are by run and step, and follow the paused workers'.
std::vector<ListedDump> ListDumps(const std::vector<DumpPlace>& places,
                                  const std::vector<LiveFolder>& folders);

std::optional<DumpPlace> FindDump(const std::vector<DumpPlace>& places, std::vector<LiveFolder> folders,
                                  std::string_view name);

struct OpenedDump {
  std::shared_ptr<const Dump> dump;
  std::shared_ptr<const Verdict> verdict;

  Case subject() const { return {*dump, *verdict}; }
};

// Thread-safe.
class DumpLibrary {
 public:
  // As the dump now is. Without an allowance, the one that it was captured with holds.
  Result<OpenedDump> Open(const DumpPlace& place, const std::optional<Allowance>& allowance) const;

  // Of several dumps, the one whose first bad tensor is likeliest to be the cause: a worker's own fault
  // comes before one that reached it from another. Empty if all are finite.
  Result<std::optional<size_t>> FindCulprit(const std::vector<ListedDump>& dumps,
                                            const std::optional<Allowance>& allowance) const;

 private:
  struct Entry;

  std::shared_ptr<Entry> Touch(const DumpPlace& place) const;

  mutable std::mutex mutex_;
  mutable std::list<std::shared_ptr<Entry>> entries_;  // The last used first.
};

}  // namespace tensorglass::debug
