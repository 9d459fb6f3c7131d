#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace tensorglass {

// Guards what all writers share and seldom change. A fork takes it, so the child finds all that whole.
// It is the last lock to be taken, and nobody waits for a disk or calls a user's function while holding it.
std::mutex& WriterLock();

// The warnings of a writer and its sub-runs. They wait for a call from the user, so that the user's function
// never runs on the background thread.
class Warnings {
 public:
  using Listener = std::function<void(const std::string&)>;

  // An empty listener stands for standard error.
  explicit Warnings(Listener listener) : listener_(std::move(listener)) {}

  // Only the first of each kind is kept.
  void Post(const std::string& kind, std::string message);

  void Deliver() {
    if (has_waiting_.load(std::memory_order_relaxed)) [[unlikely]]
      DeliverTo(listener_);
  }
  // For when the process exits, and whatever the listener uses may be gone.
  void Print() { DeliverTo({}); }
  // For the child of a fork, whose parent will deliver them. WriterLock must be held.
  void ForgetWaiting() { waiting_.clear(); }

 private:
  void DeliverTo(const Listener& listener);

  const Listener listener_;
  std::set<std::string> kinds_;
  std::vector<std::string> waiting_;
  std::atomic<bool> has_waiting_ = false;
};

}  // namespace tensorglass
