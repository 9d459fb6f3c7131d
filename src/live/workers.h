// The viewer's end of the channel: finds the workers, and judges whether they live.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "live/channel.h"
#include "live/messages.h"
#include "store/store.h"

namespace tensorglass::live {

enum class Health { kRunning, kStalled, kFinished, kKilled, kUnreadable };
inline constexpr std::array<std::string_view, 5> kHealthNames = {"running", "stalled", "finished", "killed",
                                                                 "unreadable"};

struct Worker {
  std::string run;
  std::string name;
  std::string folder;
  bool is_beholder = false;
  Health health = Health::kUnreadable;
  WorkerState state;
  std::string cannot_watch;  // The cause and the fix. Empty if it can be watched, or has ended.

  bool is_alive() const { return health == Health::kRunning || health == Health::kStalled; }
};

// Thread-safe. It remembers when each worker's counter last moved, since clocks of hosts may disagree.
class Workers {
 public:
  std::vector<Worker> List(const std::vector<LiveFolder>& folders) const;
  std::optional<Worker> Find(const std::vector<LiveFolder>& folders, std::string_view run,
                             std::string_view name) const;

 private:
  struct Pulse {
    std::string session;
    uint64_t beat = 0;
    Clock::time_point moved;
  };

  Worker Examine(const LiveFolder& parent, const std::string& name) const;
  Clock::duration SilenceOf(const Channel& channel, const WorkerState& state) const;

  mutable std::mutex mutex_;
  mutable std::map<std::string, Pulse> pulses_;  // By folder.
};

Result<std::vector<TensorInfo>> ReadCatalog(const Worker& worker);

}  // namespace tensorglass::live
