#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace tensorglass {

// Runs tasks in the order given. Destroying it waits for the running tasks and drops the rest.
class ThreadPool {
 public:
  explicit ThreadPool(size_t threads);
  ~ThreadPool();

  size_t size() const { return threads_.size(); }

  // The task must not throw.
  void Submit(std::function<void()> task);

  // Calls `body` with each index below `count`, and rethrows the first exception. The caller works too, and
  // other threads help only when no older task is waiting, so it is safe to call from a task.
  void ParallelFor(size_t count, const std::function<void(size_t)>& body);

 private:
  class Loop;

  void Work();
  void Help(const std::shared_ptr<Loop>& loop);

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace tensorglass
