// The viewer's end of the debugger's control, for the server, the prompt and Python.
//
// Workers come from Workers::List, and are snapshots: list them again to see what a trainer has done. A
// worker's debugger is `worker.state.debug`, which is empty for a trainer that has none.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "live/debug_messages.h"
#include "live/workers.h"

namespace tensorglass::live {

// The cause and the fix. Empty if it can be controlled.
std::string WhyNotControllable(const Worker& worker);
bool IsPaused(const Worker& worker);

// The captures of its pause and of its latest trip, if it has them. A name is the path below the root.
struct CaptureAddress {
  std::string name;
  std::string path;
};
std::optional<CaptureAddress> PausedCaptureOf(const Worker& worker);
std::optional<CaptureAddress> TrippedCaptureOf(const Worker& worker);

// An entry of api/debug/workers.
nlohmann::json DescribeDebugWorker(const Worker& worker);

// What is left empty stays as it was.
struct Orders {
  std::optional<Command> command;
  std::optional<std::vector<Condition>> breakpoints;  // Replace this viewer's earlier ones.
  std::optional<std::string> keep;                    // A pattern for the tensors whose values come first.
  bool release = false;                               // Ends this viewer's breakpoints and pauses.
};

// From the keys of api/debug/control; others are ignored. A failure is a sentence.
Result<Orders> ParseOrders(const nlohmann::json& object);

// One viewer's remote control. Thread-safe. It releases all its workers when it is destroyed.
class DebugRemote {
 public:
  // kByCaller: call Renew every second or two. kInBackground: a thread does so.
  enum class Renewal { kByCaller, kInBackground };

  explicit DebugRemote(Renewal renewal, std::string viewer = RandomName());
  DebugRemote(const DebugRemote&) = delete;
  DebugRemote& operator=(const DebugRemote&) = delete;
  ~DebugRemote();

  const std::string& viewer() const { return viewer_; }

  struct Refusal {
    std::string message;
    bool is_wrong_order = false;  // Else a worker cannot be reached.
  };
  // Does not wait for the trainers. No worker is asked if the orders are wrong, or if one of them cannot be
  // controlled; but in a list of several, those that have ended are passed over.
  tl::expected<void, Refusal> Ask(std::span<const Worker> workers, const Orders& orders);
  void Renew();
  void ReleaseAll();

  // Whether the worker's status already shows the effect of all that this viewer has asked: after a step it
  // is then pausing, or paused anew; after `keep` its capture is rewritten. True of one that has ended.
  bool IsSettled(const Worker& worker) const;

 private:
  struct Line {
    ControlRequest request;
    Clock::time_point written;
  };

  IoResult<void> Write(const std::string& folder, Line& line) const;
  int64_t NextRevision();

  const std::string viewer_;
  const pid_t owner_;
  mutable std::mutex mutex_;
  std::map<std::string, Line> lines_;  // By the worker's folder.
  int64_t revision_ = 0;
  struct Renewer;
  std::unique_ptr<Renewer> renewer_;
};

}  // namespace tensorglass::live
