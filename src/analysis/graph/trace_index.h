#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/graph/logged_items.h"
#include "base/recent_cache.h"
#include "model/step_trace.h"
#include "store/store.h"

namespace tensorglass {

// One traced step.
struct TraceSource {
  std::string id;  // The same across servers.
  std::string run;
  std::string tag;
  int64_t step = 0;
  double wall_time = 0;
  std::string worker;  // The task that ran the step.
  Blob blob;
  std::string damage;  // Why it cannot be decoded. Empty if it can.
};

Result<StepTrace> LoadTrace(const Blob& blob);

// Whether one run's folder is the other's, holds it, or lies beside it.
bool AreNeighbours(const Run& first, const Run& second);

// Finds a run's traces, and the other runs of its distributed job. Thread-safe.
class TraceIndex {
 public:
  explicit TraceIndex(const TagTable& tags) : tags_(tags) {}

  // Those that have statistics or are damaged, oldest first.
  std::vector<TraceSource> TracesOf(const Run& run, std::string_view plugin,
                                    std::optional<std::string_view> only_tag = std::nullopt) const;

  // Goes by the last trace alone, so that a run with very many costs little.
  bool IsDistributed(const Run& run) const;

  // Those of `runs` that ran beside `run`, at the same time, as other workers.
  std::vector<SharedRun> JobMatesOf(const Run& run, const std::vector<SharedRun>& runs) const;

 private:
  struct Header {
    bool has_statistics;
    std::string worker;
  };

  Result<std::shared_ptr<const Header>> HeaderOf(const Blob& blob) const;
  std::set<std::string> WorkersOf(const Run& run) const;

  const TagTable& tags_;
  mutable RecentCache<Header> headers_{100'000};
};

// Whether the runs were written at about the same time.
bool OverlapInTime(const Run& first, const Run& second);

}  // namespace tensorglass
