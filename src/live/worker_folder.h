#pragma once

#include <optional>
#include <string>
#include <utility>

#include "live/channel.h"
#include "live/messages.h"

namespace tensorglass::live {

// A trainer's hold on a folder under RUN/plugins/tensorglass. It takes the first that no living trainer has,
// so restarts reuse one. There is no lock: two that take the same find out at a beat, and one moves on.
class WorkerFolder {
 public:
  explicit WorkerFolder(std::string run_folder);

  // Empty while it holds none.
  const std::optional<Channel>& channel() const { return channel_; }
  const std::string& session() const { return state_.session; }

  // Returns whether it has taken a folder anew.
  bool Claim();
  // Gives the folder up if it is gone, or has become another's. Returns whether it has just done so.
  bool Verify();

  void set_viewers(size_t count) { state_.viewers = count; }
  void set_debug(DebugStatus status) { state_.debug = std::move(status); }
  // Writes the state, and before it the catalogue if one is given. Returns whether both were written.
  bool Beat(std::optional<int64_t> step, bool is_finished, const std::vector<TensorInfo>* catalog);

 private:
  const std::string run_folder_;
  WorkerState state_;
  std::optional<Channel> channel_;
};

}  // namespace tensorglass::live
