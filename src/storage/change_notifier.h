#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "storage/descriptor.h"

namespace tensorglass {

struct Change {
  enum class Kind {
    kListing,  // An entry of `folder` came, went or changed permissions, or the folder itself did.
    kContent,  // The file `name` in `folder` was written.
    kUnknown,  // Notifications were lost, so anything may have changed.
  };
  Kind kind;
  std::string folder;
  std::string name;
};

// The kernel's notifications of changes in folders. For one thread, except for Interrupt.
class ChangeNotifier {
 public:
  ChangeNotifier();

  // False if changes in the folder may go unnoticed and it must be polled: it is on a network file system,
  // where other machines' writes raise no notification, or the user's watches are used up.
  bool Watch(const std::string& folder, uint64_t device);
  void Forget(const std::string& folder);

  // Returns as soon as there are changes, after `timeout`, or once interrupted.
  std::vector<Change> Wait(std::chrono::milliseconds timeout);

  // Ends the current Wait and all later ones.
  void Interrupt();

 private:
  std::vector<Change> ReadChanges();

  Descriptor notifications_;
  Descriptor interruption_;
  // A renamed folder keeps its watch, so for a moment two paths can have the same one. The newer path wins.
  std::unordered_map<int, std::string> folder_of_watch_;
  std::unordered_map<std::string, int> watch_of_folder_;
  // Whether each device is a local disk. Kept only until the next Wait, since mounts reuse numbers.
  std::unordered_map<uint64_t, bool> is_local_;
};

}  // namespace tensorglass
