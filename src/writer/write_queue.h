#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "base/result.h"

namespace tensorglass {

// Hands records to a thread that writes them in batches. Thread-safe, and held by a shared_ptr: the thread
// keeps the queue alive, so that nobody has to join one that a dead mount has stopped.
class WriteQueue : public std::enable_shared_from_this<WriteQueue> {
 public:
  // Only one of these is called at a time, with no lock held.
  struct Sink {
    // Removes from the front of the bytes what it wrote. `at_boundary` tells whether they start a record.
    std::function<IoResult<void>(std::string_view& bytes, bool at_boundary)> write;
    std::function<void()> close;
  };

  struct Limits {
    size_t capacity;
    std::chrono::milliseconds delay{100};       // The longest that a record waits for company.
    std::chrono::milliseconds retry{1000};      // The pause after a failure.
    std::chrono::milliseconds patience{10000};  // How long a caller waits for a disk that makes no progress.
  };

  // `on_trouble` gets the cause, as a clause. It may be called on any thread, with the queue's lock held.
  WriteQueue(Sink sink, Limits limits, std::function<void(const std::string&)> on_trouble);

  // Waits while the queue is full and the disk is working. If the disk is not, the records are dropped.
  void Append(std::string_view records);
  // Whether all that was queued has been written.
  bool Flush();
  // Flushes, and closes the sink. After a failure it keeps what is unwritten, but stops trying.
  bool Close();

 private:
  using Lock = std::unique_lock<std::mutex>;

  bool HasRoomFor(size_t bytes) const;
  bool IsWorking() const { return !is_failing_ && !is_stalled_; }
  bool Flush(Lock& lock);
  template <class IsDone>
  void WaitForDisk(Lock& lock, const IsDone& is_done);
  void Wake(Lock& lock);
  void Run();
  void WriteBatch(Lock& lock);

  const Sink sink_;
  const Limits limits_;
  const std::function<void(const std::string&)> on_trouble_;

  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable progress_;
  std::string pending_;
  std::string batch_;      // Being written. Only who has set `is_using_sink_` touches it.
  size_t batch_done_ = 0;  // Likewise.
  uint64_t bytes_queued_ = 0;
  uint64_t bytes_written_ = 0;
  uint64_t attempts_ = 0;
  int waiters_ = 0;  // Callers in WaitForDisk. The thread stays for them, even after a Close.
  bool has_thread_ = false;
  bool is_using_sink_ = false;
  bool is_hurried_ = false;
  bool is_failing_ = false;  // The last attempt failed.
  bool is_stalled_ = false;  // The current attempt has outlasted a caller's patience.
  bool is_closed_ = false;
};

}  // namespace tensorglass
