#include "analysis/restarts.h"

#include <algorithm>
#include <cmath>

namespace tensorglass {
namespace {

struct RestartAt {
  Moment moment;
  int64_t step;
};

// A job that died at step 900 and resumed from a checkpoint of step 800 logs 800 to 900 twice. It may say so
// with a marker; if not, the first step of its new file tells.
void AddRestarts(const Run& run, size_t file, std::optional<RestartJudge::FirstValue> first,
                 std::vector<RestartAt>& restarts) {
  const std::vector<RestartMarker>& markers = run.files()[file]->contents.markers;
  for (const RestartMarker& marker : markers) {
    if (std::isfinite(marker.wall_time)) restarts.push_back({{marker.wall_time, file}, marker.step});
  }
  if (!first) return;
  const bool is_marked = !markers.empty() && markers[0].offset <= first->offset;
  if (!is_marked) restarts.push_back({LifetimeOf(run, file).start, first->step});
}

}  // namespace

Lifetime LifetimeOf(const Run& run, size_t file) {
  const FileContents& contents = run.files()[file]->contents;
  const TimeSpan span = contents.span.value_or(TimeSpan{});
  double end = std::max(span.start, span.end);
  for (const RestartMarker& marker : contents.markers) {
    if (std::isfinite(marker.wall_time)) end = std::max(end, marker.wall_time);
  }
  return {{span.start, file}, {end, file}};
}

RestartJudge::RestartJudge(const Run& run,
                           const std::function<std::optional<FirstValue>(size_t file)>& first_value)
    : run_(run) {
  const size_t files = run.files().size();
  std::vector<RestartAt> restarts;
  for (size_t file = 0; file < files; ++file) AddRestarts(run, file, first_value(file), restarts);
  std::ranges::sort(restarts, {}, &RestartAt::moment);
  // Each step becomes the lowest from that restart on.
  for (size_t i = restarts.size(); i-- > 1;) {
    restarts[i - 1].step = std::min(restarts[i - 1].step, restarts[i].step);
  }

  lowest_steps_.reserve(files);
  for (size_t file = 0; file < files; ++file) {
    const std::vector<RestartMarker>& markers = run.files()[file]->contents.markers;
    auto& lowest = lowest_steps_.emplace_back(markers.size() + 1);
    const auto later = std::ranges::upper_bound(restarts, LifetimeOf(run, file).end, {}, &RestartAt::moment);
    if (later != restarts.end()) lowest.back() = later->step;
    for (size_t i = markers.size(); i-- > 0;) {
      lowest[i] = std::min(markers[i].step, lowest[i + 1].value_or(markers[i].step));
    }
  }
}

RestartJudge::Verdict RestartJudge::Judge(size_t file, uint64_t offset) const {
  const std::vector<RestartMarker>& markers = run_.files()[file]->contents.markers;
  const size_t attempt =
      std::ranges::upper_bound(markers, offset, {}, &RestartMarker::offset) - markers.begin();
  return {attempt, lowest_steps_[file][attempt]};
}

}  // namespace tensorglass
