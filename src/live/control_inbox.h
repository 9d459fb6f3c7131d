#pragma once

#include <map>
#include <string>

#include "live/channel.h"
#include "live/debug_desk.h"

namespace tensorglass::live {

// The control requests in one worker's folder: hands them to the desk, and ends their leases.
class ControlInbox {
 public:
  // Clears away an earlier trainer's requests and the capture of its pause.
  ControlInbox(Channel channel, std::string session, DebugDesk& desk);
  ControlInbox(const ControlInbox&) = delete;
  ControlInbox& operator=(const ControlInbox&) = delete;
  // Ends every lease, and leaves the files alone: the folder may have become another's.
  ~ControlInbox();

  void Read();
  void Clear() const;

 private:
  // For each file, whether it is sound or not.
  struct Lease {
    uint64_t stamp = 0;
    Clock::time_point renewed = Clock::now();
  };

  void ReadRequest(const std::string& viewer, Lease& lease);

  const Channel channel_;
  const std::string session_;
  DebugDesk& desk_;
  std::map<std::string, Lease> leases_;  // By file name.
};

}  // namespace tensorglass::live
