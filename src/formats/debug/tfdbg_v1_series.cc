#include "formats/debug/tfdbg_v1_series.h"

#include <algorithm>
#include <array>
#include <optional>

namespace tensorglass::tfdbg::v1 {
namespace {

struct Sighting {
  uint64_t time = 0;
  Watch watch;
  std::optional<Flaws> flaws;  // Once they have been read.
};
using Sightings = std::vector<Sighting>;

// Only the files themselves tell whether they are whole values or chunks of one.
Sightings JoinValues(const std::string& folder, Sightings files, std::vector<UnreadFile>& unread) {
  Sightings values;
  uint64_t missing = 0;
  for (Sighting& file : files) {
    const std::string path = JoinPath(folder, file.watch.files.front());
    const Result<Chunk> chunk = ReadChunk(path, DebugOp::kIdentity);
    if (missing > 0 && (!chunk || chunk->count > 1)) {
      values.back().watch.files.push_back(std::move(file.watch.files.front()));
      --missing;
      continue;
    }
    if (!chunk) unread.push_back({path, chunk.error()});
    missing = chunk ? chunk->count - 1 : 0;
    if (missing == 0) file.flaws = chunk ? chunk->flaws : flaws::kNotMeasured;
    values.push_back(std::move(file));
  }
  return values;
}

size_t NearestTo(uint64_t time, const std::vector<Execution>& executions) {
  const auto after = static_cast<size_t>(std::ranges::lower_bound(executions, time, {}, &Execution::time) -
                                         executions.begin());
  if (after == 0) return 0;
  if (after == executions.size()) return after - 1;
  return time - executions[after - 1].time <= executions[after].time - time ? after - 1 : after;
}

Flaws FlawsSeen(const std::string& folder, const Sighting& sighting, std::vector<UnreadFile>& unread) {
  if (sighting.flaws) return *sighting.flaws;
  const Result<Flaws> read = ReadFlaws(folder, sighting.watch);
  if (!read) unread.push_back({JoinPath(folder, sighting.watch.files.back()), read.error()});
  return read.value_or(flaws::kNotMeasured);
}

}  // namespace

Series ReadSeries(const std::string& folder, std::span<const TensorFile> files) {
  std::array<Sightings, kDebugOpNames.size()> by_op;
  for (const TensorFile& file : files)
    by_op[static_cast<size_t>(file.op)].push_back({file.time, {file.op, {file.path}}});

  Series series;
  Sightings& values = by_op[static_cast<size_t>(DebugOp::kIdentity)];
  if (values.size() != by_op[static_cast<size_t>(DebugOp::kNumericSummary)].size())
    values = JoinValues(folder, std::move(values), series.unread);

  // A debug op may have fewer files than another: it can be told to keep quiet about healthy tensors.
  for (const Sighting& sighting : *std::ranges::max_element(by_op, {}, &Sightings::size))
    series.executions.push_back({.time = sighting.time});
  for (Sightings& sightings : by_op) {
    const bool is_complete = sightings.size() == series.executions.size();
    for (size_t i = 0; i < sightings.size(); ++i) {
      Execution& execution =
          series.executions[is_complete ? i : NearestTo(sightings[i].time, series.executions)];
      if (execution.flaws == flaws::kNotMeasured)
        execution.flaws = FlawsSeen(folder, sightings[i], series.unread);
      execution.watches.push_back(std::move(sightings[i].watch));
    }
  }
  return series;
}

}  // namespace tensorglass::tfdbg::v1
