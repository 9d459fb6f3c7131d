#include "base/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

namespace tensorglass {

// One call of ParallelFor. A helper may outlive the call, but by then finds no index to claim.
class ThreadPool::Loop {
 public:
  Loop(size_t count, const std::function<void(size_t)>& body) : count_(count), body_(body) {}

  // False once every index has been claimed.
  bool RunNext() {
    const size_t index = next_++;
    if (index >= count_) return false;
    std::exception_ptr error;
    try {
      body_(index);
    } catch (...) {
      error = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    if (!error_) error_ = std::move(error);
    if (++finished_ == count_) all_finished_.notify_one();
    return true;
  }

  void Wait() {
    std::unique_lock lock(mutex_);
    all_finished_.wait(lock, [this] { return finished_ == count_; });
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  const size_t count_;
  const std::function<void(size_t)>& body_;
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;
  std::condition_variable all_finished_;
  size_t finished_ = 0;
  std::exception_ptr error_;
};

ThreadPool::ThreadPool(size_t threads) {
  for (size_t i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::Submit(std::function<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  wake_.notify_one();
}

void ThreadPool::ParallelFor(size_t count, const std::function<void(size_t)>& body) {
  const auto loop = std::make_shared<Loop>(count, body);
  for (size_t helpers = 1; helpers < std::min(count, size()); ++helpers) Help(loop);
  while (loop->RunNext()) {
  }
  loop->Wait();
}

// A helper goes to the back of the queue after each index, so a long loop does not hold up short tasks.
void ThreadPool::Help(const std::shared_ptr<Loop>& loop) {
  Submit([this, loop] {
    if (loop->RunNext()) Help(loop);
  });
}

void ThreadPool::Work() {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (stopping_) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace tensorglass
