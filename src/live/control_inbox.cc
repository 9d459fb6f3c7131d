#include "live/control_inbox.h"

#include <unistd.h>

#include <set>
#include <utility>

namespace tensorglass::live {
namespace {

// Each is named in the trainer's state.
constexpr size_t kMostRequests = 512;

}  // namespace

ControlInbox::ControlInbox(Channel channel, std::string session, DebugDesk& desk)
    : channel_(std::move(channel)), session_(std::move(session)), desk_(desk) {
  Clear();
  unlink(channel_.PausedCapture().c_str());
  desk_.SetCapturePath(channel_.PausedCapture());
}

ControlInbox::~ControlInbox() {
  for (const auto& [file_name, lease] : leases_) desk_.Dismiss(ViewerOfRequest(file_name));
  desk_.SetCapturePath("");
}

void ControlInbox::Read() {
  std::set<std::string> ended;
  for (const auto& [file_name, lease] : leases_) ended.insert(file_name);
  for (const FolderEntry& entry : EntriesOf(channel_.Controls())) {
    if (leases_.size() >= kMostRequests && !leases_.contains(entry.name)) continue;
    Lease& lease = leases_[entry.name];
    if (const std::string viewer = ViewerOfRequest(entry.name); !viewer.empty()) ReadRequest(viewer, lease);
    if (Clock::now() - lease.renewed > kLease) {
      unlink(JoinPath(channel_.Controls(), entry.name).c_str());
    } else {
      ended.erase(entry.name);
    }
  }
  for (const std::string& file_name : ended) {
    leases_.erase(file_name);
    desk_.Dismiss(ViewerOfRequest(file_name));
  }
}

void ControlInbox::ReadRequest(const std::string& viewer, Lease& lease) {
  const Result<std::string> text = ReadWholeFile(channel_.Control(viewer), kLargestMessage);
  const uint64_t stamp = text ? std::hash<std::string>()(*text) : 0;
  if (!text || std::exchange(lease.stamp, stamp) == stamp) return;
  const Result<ControlRequest> request = DecodeControl(*text);
  if (!request) return;
  lease.renewed = Clock::now();
  desk_.Take(viewer, *request, session_);
}

void ControlInbox::Clear() const {
  for (const FolderEntry& entry : EntriesOf(channel_.Controls()))
    unlink(JoinPath(channel_.Controls(), entry.name).c_str());
}

}  // namespace tensorglass::live
