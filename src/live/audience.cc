#include "live/audience.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "live/frame.h"

namespace tensorglass::live {
namespace {

// Viewers that are due this close together share a capture.
constexpr std::chrono::milliseconds kSharedWithin{15};

// Its frame is a whole tensor, which may be huge and is no picture. So it is never kept as the last frame.
bool IsSaving(const ViewerSeat& seat) {
  return std::ranges::count(seat.request().views, Mode::kRaw, &View::mode) > 0;
}

}  // namespace

Audience::Audience(Channel channel, std::string session)
    : channel_(std::move(channel)), session_(std::move(session)) {
  Dismiss();
}

void Audience::ReadRequests(const ViewerSeat::SizeOf& size_of, bool catalog_has_changed) {
  if (catalog_has_changed) {
    for (auto& [viewer, seat] : seats_) seat.SetRequest(seat.request(), size_of);
  }
  std::set<std::string> ended;
  for (const auto& [file_name, lease] : leases_) ended.insert(file_name);
  for (const FolderEntry& entry : EntriesOf(channel_.Requests())) {
    ReadRequest(entry.name, size_of);
    if (Clock::now() - leases_[entry.name].renewed > kLease) {
      unlink(JoinPath(channel_.Requests(), entry.name).c_str());
    } else {
      ended.erase(entry.name);
    }
  }
  for (const std::string& file_name : ended) EndLease(file_name);
}

void Audience::ReadRequest(const std::string& file_name, const ViewerSeat::SizeOf& size_of) {
  const auto [entry, is_new] = leases_.try_emplace(file_name, Lease{.renewed = Clock::now()});
  Lease& lease = entry->second;
  const std::string viewer = ViewerOfRequest(file_name);
  if (viewer.empty() || (!seats_.contains(viewer) && seats_.size() >= kMostViewers)) return;
  // Opening the file is what makes NFS look again, so a stamp alone could miss a renewal.
  const Result<std::string> text = ReadWholeFile(channel_.Request(viewer), kLargestMessage);
  const uint64_t stamp = text ? std::hash<std::string>()(*text) : 0;
  if (!text || std::exchange(lease.stamp, stamp) == stamp) return;
  Result<ViewerRequest> request = DecodeRequest(*text);
  if (!request) return;
  lease.renewed = Clock::now();
  seats_[viewer].SetRequest(std::move(*request), size_of);
}

void Audience::EndLease(const std::string& file_name) {
  leases_.erase(file_name);
  const std::string viewer = ViewerOfRequest(file_name);
  const auto seat = seats_.extract(viewer);
  if (!seat) return;
  if (IsSaving(seat.mapped())) {
    unlink(channel_.Frame(viewer).c_str());
  } else {
    std::ignore = std::rename(channel_.Frame(viewer).c_str(), channel_.LastFrame().c_str());
  }
}

std::optional<Audience::Plan> Audience::PlanFrame(Clock::time_point earliest) const {
  std::optional<Clock::time_point> first;
  for (const auto& [viewer, seat] : seats_) {
    if (const auto due = seat.Due()) first = std::min(first.value_or(*due), *due);
  }
  if (!first) return std::nullopt;
  Plan plan{.due = std::max(*first, earliest)};
  std::set<std::string> names;
  for (const auto& [viewer, seat] : seats_) {
    const auto due = seat.Due();
    if (!due || *due > std::max(plan.due, Clock::now()) + kSharedWithin) continue;
    plan.viewers.push_back(viewer);
    for (std::string& name : seat.Wanted()) names.insert(std::move(name));
  }
  plan.names.assign(names.begin(), names.end());
  return plan;
}

void Audience::Receive(const std::vector<std::string>& viewers, Clock::time_point start,
                       const StringMap<Result<Snapshot>>& results) {
  for (const std::string& viewer : viewers) {
    const auto seat = seats_.find(viewer);
    if (seat == seats_.end()) continue;
    seat->second.MarkServed(start);
    seat->second.Receive(results);
  }
}

void Audience::SendFrames(int64_t step, double affordable_rate) {
  for (auto& [viewer, seat] : seats_) {
    if (!seat.Redraw()) continue;
    FrameHeading heading{fmt::format("{}-{}", session_, ++frames_), session_, INT64_MIN,
                         std::min(affordable_rate, seat.request().frames_per_second)};
    for (const Tile& tile : seat.tiles()) {
      if (tile.problem.empty()) heading.step = std::max(heading.step, tile.step);
    }
    if (heading.step == INT64_MIN) heading.step = step;
    // On a full disk the viewer keeps its last frame, and the event writer warns.
    std::ignore = ReplaceFile(channel_.Frame(viewer), EncodeFrame(heading, seat.tiles()));
  }
}

void Audience::Dismiss() {
  for (const auto& [viewer, seat] : seats_) {
    if (IsSaving(seat)) unlink(channel_.Frame(viewer).c_str());
  }
  const std::string latest = FindLatestFrame(channel_);
  if (!latest.empty()) std::ignore = std::rename(latest.c_str(), channel_.LastFrame().c_str());
  for (const std::string& folder : {channel_.Frames(), channel_.Requests()}) {
    for (const FolderEntry& entry : EntriesOf(folder)) unlink(JoinPath(folder, entry.name).c_str());
  }
  leases_.clear();
  seats_.clear();
}

}  // namespace tensorglass::live
