#include "live/viewer_seat.h"

#include <algorithm>
#include <utility>

namespace tensorglass::live {
namespace {

// Bounds the copies that the trainer holds for a viewer: a gigabyte of float32.
constexpr size_t kMostHeldValues = 250'000'000;
// Of a frame, but for its last tile. No screen shows as much, so this stops only a request that is unsound.
constexpr size_t kMostDrawnBytes = size_t{256} << 20;
constexpr double kSlowestRate = 0.01;

}  // namespace

void ViewerSeat::SetRequest(ViewerRequest request, const SizeOf& size_of) {
  if (request.frames_per_second > request_.frames_per_second) next_frame_ = {};
  request_ = std::move(request);
  StringMap<Track> tracks;
  size_t values = 0;
  for (const View& view : request_.views) {
    const auto [entry, is_new] = tracks.try_emplace(view.name);
    Track& track = entry->second;
    if (is_new) {
      if (const auto old = tracks_.find(view.name); old != tracks_.end()) track = std::move(old->second);
      const std::optional<size_t> size = size_of(view.name);
      std::string refusal;
      if (!size) {
        refusal = "The trainer lists no such tensor.";
      } else if (values > 0 && values + *size > kMostHeldValues) {
        refusal = "More than 250 million values are on screen. Show fewer tensors at once.";
      } else {
        values += *size;
      }
      track.has_changed |= refusal != track.refusal;
      track.refusal = std::move(refusal);
      track.depth = 1;
    }
    track.depth = std::max(track.depth, view.FramesNeeded());
  }
  const size_t deepest = std::max<size_t>(2, kMostHeldValues / std::max<size_t>(values, 1));
  for (auto& [name, track] : tracks) {
    track.depth = std::min(track.depth, deepest);
    if (!track.refusal.empty()) track.history.clear();
  }
  tracks_ = std::move(tracks);
}

bool ViewerSeat::Wants(const Track& track) const {
  if (!track.refusal.empty()) return false;
  if (request_.frames_per_second > 0) return true;
  return track.problem.empty() && track.history.size() < std::min<size_t>(track.depth, 2);
}

std::optional<Clock::time_point> ViewerSeat::Due() const {
  std::optional<Clock::time_point> due;
  for (const auto& [name, track] : tracks_) {
    if (!Wants(track)) continue;
    // What has just come on screen does not wait for its turn.
    if (track.history.empty() && track.problem.empty()) return Clock::time_point();
    due = next_frame_;
  }
  return due;
}

std::vector<std::string> ViewerSeat::Wanted() const {
  std::vector<std::string> names;
  for (const auto& [name, track] : tracks_) {
    if (Wants(track)) names.push_back(name);
  }
  return names;
}

void ViewerSeat::MarkServed(Clock::time_point start) {
  const double rate =
      request_.frames_per_second > 0 ? std::max(request_.frames_per_second, kSlowestRate) : kHighestRate;
  const auto period = std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(1 / rate));
  // A frame waits for a step, so it comes late. Counting from when it was due keeps the rate.
  const bool is_on_time = next_frame_ <= start && start - next_frame_ < period;
  next_frame_ = (is_on_time ? next_frame_ : start) + period;
}

void ViewerSeat::Receive(const StringMap<Result<Snapshot>>& results) {
  for (auto& [name, track] : tracks_) {
    const auto found = results.find(name);
    if (found == results.end() || !Wants(track)) continue;
    const Result<Snapshot>& result = found->second;
    std::string problem = result ? "" : result.error();
    track.has_changed |= result || problem != track.problem;
    track.problem = std::move(problem);
    if (!result) continue;
    std::vector<Snapshot>& history = track.history;
    if (!history.empty() &&
        (history.back().info.shape != result->info.shape || history.back().type != result->type))
      history.clear();
    history.push_back(*result);
    if (history.size() > track.depth)
      history.erase(history.begin(), history.end() - static_cast<ptrdiff_t>(track.depth));
  }
}

bool ViewerSeat::Redraw() {
  std::vector<View> drawn;
  std::vector<Tile> tiles;
  bool is_new = false;
  size_t bytes = 0;
  for (const View& view : request_.views) {
    const Track& track = tracks_.at(view.name);
    const std::string& problem = track.refusal.empty() ? track.problem : track.refusal;
    if (track.history.empty() && problem.empty()) continue;
    const auto earlier = std::ranges::find(drawn_, view);
    if (earlier != drawn_.end() && !track.has_changed) {
      tiles.push_back(std::move(tiles_[earlier - drawn_.begin()]));
      earlier->most_rows = 0;  // No view has that, so a twin of this one is drawn anew.
    } else if (bytes >= kMostDrawnBytes) {
      tiles.push_back({.view = view, .problem = "The frame is full. Show fewer tensors at once."});
      is_new = true;
    } else {
      tiles.push_back(problem.empty() ? DrawTile(view, track.history)
                                      : Tile{.view = view, .problem = problem});
      is_new = true;
    }
    drawn.push_back(view);
    bytes += tiles.back().cells.size();
  }
  for (auto& [name, track] : tracks_) track.has_changed = false;
  drawn_ = std::move(drawn);
  tiles_ = std::move(tiles);
  return is_new;
}

}  // namespace tensorglass::live
