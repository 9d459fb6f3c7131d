#include "bindings/engine/task.h"

#include <sys/eventfd.h>

#include <cerrno>
#include <system_error>
#include <thread>
#include <utility>

namespace tensorglass::bindings {

Task::Task(std::function<void(const std::stop_token&)> work)
    : ended_(std::make_shared<Descriptor>(eventfd(0, EFD_CLOEXEC))) {
  if (!ended_->valid()) throw std::system_error(errno, std::generic_category(), "Cannot start reading");
  std::packaged_task<void(const std::stop_token&)> task(std::move(work));
  outcome_ = task.get_future();
  std::thread([task = std::move(task), ended = ended_, stop = stop_.get_token()]() mutable {
    task(stop);
    eventfd_write(ended->get(), 1);
  }).detach();
}

}  // namespace tensorglass::bindings
