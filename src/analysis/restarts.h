// The restart rules of docs/logs.md, for a series of any kind.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "store/run.h"

namespace tensorglass {

// When something happened in a run. Between equal times, the order of the files' names decides.
struct Moment {
  double wall_time;
  size_t file;

  auto operator<=>(const Moment&) const = default;
};

struct Lifetime {
  Moment start;
  Moment end;  // Never before the start or a marker, even if the writer's clock went back.
};

Lifetime LifetimeOf(const Run& run, size_t file);

// Tells which values of one series a restart has superseded.
class RestartJudge {
 public:
  struct FirstValue {
    uint64_t offset;
    int64_t step;
  };

  struct Verdict {
    size_t attempt;                          // The number of restart markers before it in its file.
    std::optional<int64_t> superseded_from;  // The lowest step that does not stand.
  };

  // `first_value` gives that of the series in each of the run's files, if it has any there.
  RestartJudge(const Run& run, const std::function<std::optional<FirstValue>(size_t file)>& first_value);

  // On the values at an offset in one of the run's files.
  Verdict Judge(size_t file, uint64_t offset) const;

 private:
  class Markers;

  const Run& run_;
  std::shared_ptr<const Markers> markers_;
  // For each file: the lowest step restarted from after its end.
  std::vector<std::optional<int64_t>> lowest_steps_after_;
};

}  // namespace tensorglass
