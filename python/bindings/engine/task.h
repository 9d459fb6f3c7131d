#pragma once

#include <functional>
#include <future>
#include <memory>
#include <stop_token>

#include "storage/descriptor.h"

namespace tensorglass::bindings {

// Work on a thread of its own. Python waits for it on a descriptor, so it is Python that gives up the GIL and
// handles signals: C++ that took the GIL back in a daemon thread at exit would abort the process. Nothing
// joins the thread, so Ctrl+C returns even from a hung mount; the work must own all that it uses.
class Task {
 public:
  explicit Task(std::function<void(const std::stop_token&)> work);

  // Becomes readable when the work has ended.
  int descriptor() const { return ended_->get(); }

  void Stop() { stop_.request_stop(); }

  // Call it once, after the work has ended. Throws what the work threw.
  void Finish() { outcome_.get(); }

 private:
  std::shared_ptr<Descriptor> ended_;
  std::stop_source stop_;
  std::future<void> outcome_;
};

}  // namespace tensorglass::bindings
