#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "live/viewer_seat.h"

namespace tensorglass::live {

// The viewers of one worker: reads their requests, ends their leases, and writes their frames.
class Audience {
 public:
  // The next frame to capture.
  struct Plan {
    Clock::time_point due;
    std::vector<std::string> names;
    std::vector<std::string> viewers;
  };

  // Clears away what an earlier trainer left in the folder, but for its last frame.
  Audience(Channel channel, std::string session);

  void ReadRequests(const ViewerSeat::SizeOf& size_of, bool catalog_has_changed);
  size_t size() const { return seats_.size(); }

  // For a capture that cannot start before `earliest`.
  std::optional<Plan> PlanFrame(Clock::time_point earliest) const;
  void Receive(const std::vector<std::string>& viewers, Clock::time_point start,
               const StringMap<Result<Snapshot>>& results);
  // `step` is for a frame that has no values. `affordable_rate` is in frames a second.
  void SendFrames(int64_t step, double affordable_rate);

  // Leaves only the last frame.
  void Dismiss();

 private:
  // For each file among the requests, whether it is sound or not.
  struct Lease {
    uint64_t stamp = 0;
    Clock::time_point renewed;
  };

  void ReadRequest(const std::string& file_name, const ViewerSeat::SizeOf& size_of);
  void EndLease(const std::string& file_name);

  const Channel channel_;
  const std::string session_;
  std::map<std::string, Lease> leases_;      // By file name.
  std::map<std::string, ViewerSeat> seats_;  // By viewer.
  uint64_t frames_ = 0;
};

}  // namespace tensorglass::live
