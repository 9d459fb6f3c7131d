#include "analysis/restarts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/whole_files.h"
#include "formats/event_file_parts.h"

namespace tensorglass {
namespace {

struct RestartAt {
  Moment moment;
  int64_t step;
};

using RestartStep = std::optional<int64_t>;

RestartStep LowerOf(RestartStep a, RestartStep b) {
  if (!a) return b;
  return b ? std::min(a, b) : a;
}

class RestartsInTime {
 public:
  explicit RestartsInTime(std::vector<RestartAt> restarts) : restarts_(std::move(restarts)) {
    std::ranges::sort(restarts_, {}, &RestartAt::moment);
    // Each step becomes the lowest from that restart on.
    for (size_t i = restarts_.size(); i-- > 1;) {
      restarts_[i - 1].step = std::min(restarts_[i - 1].step, restarts_[i].step);
    }
  }

  RestartStep LowestStepAfter(Moment moment) const {
    const auto later = std::ranges::upper_bound(restarts_, moment, {}, &RestartAt::moment);
    return later == restarts_.end() ? std::nullopt : RestartStep(later->step);
  }

 private:
  std::vector<RestartAt> restarts_;
};

std::vector<RestartAt> MarkedRestarts(const Run& run) {
  std::vector<RestartAt> restarts;
  for (size_t file = 0; file < run.files().size(); ++file) {
    for (const RestartMarker& marker : run.files()[file]->contents.markers) {
      if (std::isfinite(marker.wall_time)) restarts.push_back({{marker.wall_time, file}, marker.step});
    }
  }
  return restarts;
}

// A job that died at step 900 and resumed from a checkpoint of step 800 logs 800 to 900 twice. It may say so
// with a marker; if not, the first step of its new file tells.
RestartStep UnmarkedRestart(
    const Run& run, const WholeFile& whole,
    const std::function<std::optional<RestartJudge::FirstValue>(size_t)>& first_value) {
  for (size_t file = whole.begin; file < whole.end; ++file) {
    const std::vector<RestartMarker>& markers = run.files()[file]->contents.markers;
    const std::optional<RestartJudge::FirstValue> first = first_value(file);
    if (first && (markers.empty() || markers[0].offset > first->offset)) return first->step;
    if (!markers.empty()) break;
  }
  return std::nullopt;
}

struct WholeFiles {
  explicit WholeFiles(const Run& run) {
    const Run::Files& files = run.files();
    wholes.reserve(files.size());
    for (size_t file = 0; file < files.size(); ++file) {
      const Lifetime lifetime = LifetimeOf(run, file);
      if (file == 0 || NameOfFirstPart(files[file]->path) != NameOfFirstPart(files[file - 1]->path)) {
        wholes.push_back({file, file + 1, lifetime});
        continue;
      }
      WholeFile& whole = wholes.back();
      whole.end = file + 1;
      whole.lifetime.end = std::max(whole.lifetime.end, lifetime.end);
    }
  }

  std::vector<WholeFile> wholes;
};

// A thread keeps what it made of the last run with many markers. Otherwise a question about all of a run's
// series would cost their number times that of the markers.
template <class T>
std::shared_ptr<const T> MadeOnceFor(const Run& run) {
  constexpr size_t kFewMarkers = 64;
  size_t count = 0;
  for (const auto& file : run.files()) count += file->contents.markers.size();
  if (count <= kFewMarkers) return std::make_shared<const T>(run);

  thread_local std::vector<std::weak_ptr<const EventFile>> kept_files;
  thread_local std::shared_ptr<const T> kept;
  if (!std::ranges::equal(kept_files, run.files(), {}, [](const auto& file) { return file.lock(); })) {
    kept_files.clear();  // In case the next line throws.
    kept = std::make_shared<const T>(run);
    kept_files.assign(run.files().begin(), run.files().end());
  }
  return kept;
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

std::vector<WholeFile> WholeFilesOf(const Run& run) { return MadeOnceFor<WholeFiles>(run)->wholes; }

// What is the same for all series of a run.
class RestartJudge::Markers {
 public:
  explicit Markers(const Run& run) : wholes_(WholeFilesOf(run)), in_time_(MarkedRestarts(run)) {
    lowest_steps_.reserve(run.files().size());
    for (const auto& file : run.files()) {
      const std::vector<RestartMarker>& markers = file->contents.markers;
      std::vector<int64_t>& lowest = lowest_steps_.emplace_back(markers.size());
      int64_t step = INT64_MAX;
      for (size_t i = markers.size(); i-- > 0;) lowest[i] = step = std::min(step, markers[i].step);
    }
  }

  const std::vector<WholeFile>& wholes() const { return wholes_; }
  const RestartsInTime& in_time() const { return in_time_; }

  // Among a file's markers, from the one at `first` on.
  RestartStep LowestStepIn(size_t file, size_t first) const {
    return first < lowest_steps_[file].size() ? RestartStep(lowest_steps_[file][first]) : std::nullopt;
  }

 private:
  std::vector<WholeFile> wholes_;
  RestartsInTime in_time_;
  std::vector<std::vector<int64_t>> lowest_steps_;
};

RestartJudge::RestartJudge(const Run& run,
                           const std::function<std::optional<FirstValue>(size_t file)>& first_value)
    : run_(run), markers_(MadeOnceFor<Markers>(run)), lowest_steps_after_(run.files().size()) {
  std::vector<RestartAt> restarts;
  for (const WholeFile& whole : markers_->wholes()) {
    if (const RestartStep step = UnmarkedRestart(run, whole, first_value))
      restarts.push_back({whole.lifetime.start, *step});
  }
  const RestartsInTime unmarked(std::move(restarts));

  for (const WholeFile& whole : markers_->wholes()) {
    const Moment end = whole.lifetime.end;
    RestartStep step = LowerOf(markers_->in_time().LowestStepAfter(end), unmarked.LowestStepAfter(end));
    for (size_t file = whole.end; file-- > whole.begin;) {
      lowest_steps_after_[file] = step;
      step = LowerOf(step, markers_->LowestStepIn(file, 0));
    }
  }
}

RestartJudge::Verdict RestartJudge::Judge(size_t file, uint64_t offset) const {
  const std::vector<RestartMarker>& markers = run_.files()[file]->contents.markers;
  const size_t attempt =
      std::ranges::upper_bound(markers, offset, {}, &RestartMarker::offset) - markers.begin();
  return {attempt, LowerOf(markers_->LowestStepIn(file, attempt), lowest_steps_after_[file])};
}

}  // namespace tensorglass
