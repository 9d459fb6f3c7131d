#include "analysis/graph/trace_index.h"

#include <algorithm>
#include <limits>
#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "formats/run_metadata.h"
#include "model/device_name.h"
#include "model/plugins.h"
#include "storage/files.h"

namespace tensorglass {
namespace {

// The worker that ran the most ops. A trace also shows the parameter servers, and may touch another worker.
std::string WorkerOf(const std::map<std::string, size_t>& records_by_device) {
  std::map<std::string, std::pair<bool, size_t>> ranks;
  for (const auto& [device, records] : records_by_device) {
    const DeviceName name = DeviceName::Parse(device);
    if (name.job.empty()) continue;  // A stream, or the host tracer.
    auto& [is_worker, ops] = ranks[name.TaskName()];
    is_worker = name.IsWorker();
    ops += records;
  }
  const auto first = std::ranges::max_element(ranks, {}, [](const auto& entry) { return entry.second; });
  return first == ranks.end() ? "" : first->first;
}

// Estimator's hooks store every trace at step 0, and put the step at the end of the tag.
int64_t StepOf(std::string_view tag, int64_t logged_step) {
  if (logged_step != 0) return logged_step;
  return ParseNumber<int64_t>(tag.substr(tag.find_last_not_of("0123456789") + 1)).value_or(0);
}

TimeSpan SpanOf(const Run& run) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  TimeSpan whole{kInfinity, -kInfinity};
  for (const auto& file : run.files()) {
    if (!file->contents.span) continue;
    whole = {std::min(whole.start, file->contents.span->start),
             std::max(whole.end, file->contents.span->end)};
  }
  return whole;
}

}  // namespace

Result<StepTrace> LoadTrace(const Blob& blob) { return blob.Read().and_then(DecodeRunMetadata); }

bool AreNeighbours(const Run& first, const Run& second) {
  const auto parent = [](std::string_view path) { return path.substr(0, path.rfind('/')); };
  return IsWithin(first.path(), second.path()) || IsWithin(second.path(), first.path()) ||
         parent(first.path()) == parent(second.path());
}

bool OverlapInTime(const Run& first, const Run& second) {
  constexpr double kSlackSeconds = 600;  // Workers start late, log seldom, and have clocks of their own.
  const TimeSpan a = SpanOf(first);
  const TimeSpan b = SpanOf(second);
  return a.start <= b.end + kSlackSeconds && b.start <= a.end + kSlackSeconds;
}

Result<std::shared_ptr<const TraceIndex::Header>> TraceIndex::HeaderOf(const Blob& blob) const {
  return headers_.Get(blob.Key(), [&] {
    return blob.Read().and_then(CountTraceRecords).map([](const auto& records_by_device) {
      const bool has_statistics = std::ranges::any_of(records_by_device, [](const auto& entry) {
        return entry.second > 0 && !DeviceName::Parse(entry.first).type.empty();
      });
      return Header{has_statistics, WorkerOf(records_by_device)};
    });
  });
}

std::vector<TraceSource> TraceIndex::TracesOf(const Run& run, std::string_view plugin,
                                              std::optional<std::string_view> only_tag) const {
  std::vector<TraceSource> traces;
  StringMap<int> uses_of_tag;
  for (LoggedItem& logged : ItemsOf(run, tags_, plugin, only_tag)) {
    // Workers that share a folder, and restarts, repeat tags.
    const int earlier_uses = uses_of_tag[logged.tag]++;
    const std::string repeat = earlier_uses > 0 ? fmt::format(".{}", earlier_uses) : "";
    const auto header = HeaderOf(logged.blob);
    if (header && !(*header)->has_statistics) continue;
    const Item item = logged.blob.item.value_or(Item{});
    traces.push_back({.id = fmt::format("{}{}:{}{}", run.name().size(), repeat, run.name(), logged.tag),
                      .run = run.name(),
                      .tag = logged.tag,
                      .step = StepOf(logged.tag, item.step),
                      .wall_time = item.wall_time,
                      .worker = header ? (*header)->worker : "",
                      .blob = std::move(logged.blob),
                      .damage = header ? "" : header.error()});
  }
  // The total order, since a time may be NaN.
  std::ranges::stable_sort(traces, [](const TraceSource& a, const TraceSource& b) {
    return std::is_lt(std::strong_order(a.wall_time, b.wall_time));
  });
  return traces;
}

bool TraceIndex::IsDistributed(const Run& run) const {
  const std::vector<LoggedItem> traces = ItemsOf(run, tags_, plugins::kRunMetadata);
  if (traces.empty()) return false;
  const auto header = HeaderOf(traces.back().blob);
  return header && DeviceName::Parse((*header)->worker).IsDistributed();
}

std::set<std::string> TraceIndex::WorkersOf(const Run& run) const {
  std::set<std::string> workers;
  for (const TraceSource& trace : TracesOf(run, plugins::kRunMetadata)) {
    if (trace.damage.empty()) workers.insert(trace.worker);
  }
  return workers;
}

std::vector<SharedRun> TraceIndex::JobMatesOf(const Run& run, const std::vector<SharedRun>& runs) const {
  std::vector<SharedRun> mates;
  std::set<std::string> taken = WorkersOf(run);
  const bool is_a_worker = !taken.empty();
  for (const SharedRun& other : runs) {
    if (!is_a_worker && !IsWithin(other->path(), run.path())) continue;
    if (other->id() == run.id() || !AreNeighbours(run, *other) || !OverlapInTime(run, *other)) continue;
    if (!IsDistributed(*other)) continue;
    // A job has each worker once, so a second one belongs to another job.
    std::set<std::string> workers = WorkersOf(*other);
    if (std::ranges::any_of(workers, [&](const std::string& worker) { return taken.contains(worker); }))
      continue;
    taken.merge(workers);
    mates.push_back(other);
  }
  return mates;
}

}  // namespace tensorglass
