#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "live/capture.h"
#include "live/messages.h"

namespace tensorglass::live {

// What a trainer keeps for one viewer: its request, the values of its recent frames, and its tiles.
class ViewerSeat {
 public:
  // The number of values in a tensor, or empty if the catalogue lacks it.
  using SizeOf = std::function<std::optional<size_t>(const std::string& name)>;

  // Call it again when the catalogue changes.
  void SetRequest(ViewerRequest request, const SizeOf& size_of);
  const ViewerRequest& request() const { return request_; }

  // When it is next due a frame, if ever, and the tensors to fetch for that.
  std::optional<Clock::time_point> Due() const;
  std::vector<std::string> Wanted() const;
  // Moves its schedule on, for a capture that was started for it.
  void MarkServed(Clock::time_point start);
  void Receive(const StringMap<Result<Snapshot>>& results);

  // Draws the tiles that are out of date. Returns whether there is a new frame to send.
  bool Redraw();
  const std::vector<Tile>& tiles() const { return tiles_; }

 private:
  struct Track {
    size_t depth = 1;
    std::vector<Snapshot> history;
    std::string problem;      // Of the last capture.
    std::string refusal;      // Why it is not fetched at all.
    bool has_changed = true;  // Since it was last drawn.
  };

  // A frozen viewer gets only what it has never had, and a second frame where its mode needs one.
  bool Wants(const Track& track) const;

  ViewerRequest request_;
  StringMap<Track> tracks_;
  std::vector<View> drawn_;  // The views that `tiles_` answer, as they were asked.
  std::vector<Tile> tiles_;
  Clock::time_point next_frame_;
};

}  // namespace tensorglass::live
