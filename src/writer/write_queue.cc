#include "writer/write_queue.h"

#include <utility>

#include <fmt/format.h>

#include "base/background_thread.h"

namespace tensorglass {
namespace {

// A batch this large does not wait. It is also the most written in one attempt, so that progress shows.
constexpr size_t kLargeBatch = size_t{256} << 10;
// Scalars are worth more than images, so when the disk fails the last eighth of the queue is theirs.
constexpr size_t kSmallRecord = 1024;
// A thread with nothing to do ends, so that many quiet runs cost none.
constexpr std::chrono::seconds kLinger{5};

}  // namespace

WriteQueue::WriteQueue(Sink sink, Limits limits, std::function<void(const std::string&)> on_trouble)
    : sink_(std::move(sink)), limits_(limits), on_trouble_(std::move(on_trouble)) {}

void WriteQueue::Append(std::string_view records) {
  Lock lock(mutex_);
  is_closed_ = false;
  if (!HasRoomFor(records.size())) [[unlikely]] {
    WaitForDisk(lock, [&] { return HasRoomFor(records.size()) || is_failing_; });
    if (!HasRoomFor(records.size())) return;
  }
  const bool was_empty = pending_.empty();
  pending_ += records;
  bytes_queued_ += records.size();
  const bool has_grown_large = pending_.size() >= kLargeBatch && !is_hurried_ && IsWorking();
  is_hurried_ |= has_grown_large;
  if (was_empty || has_grown_large || !has_thread_) Wake(lock);
}

bool WriteQueue::HasRoomFor(size_t bytes) const {
  const uint64_t waiting = bytes_queued_ - bytes_written_;
  const size_t limit = bytes <= kSmallRecord ? limits_.capacity : limits_.capacity / 8 * 7;
  return waiting + bytes <= limit || waiting == 0;
}

bool WriteQueue::Flush() {
  Lock lock(mutex_);
  return Flush(lock);
}

bool WriteQueue::Flush(Lock& lock) {
  const uint64_t wanted = bytes_queued_;
  // An attempt under way may have begun before space was freed, so only a later one's failure counts.
  const uint64_t earlier_attempts = attempts_ + (is_using_sink_ ? 1 : 0);
  WaitForDisk(lock,
              [&] { return bytes_written_ >= wanted || (is_failing_ && attempts_ > earlier_attempts); });
  return bytes_written_ >= wanted;
}

bool WriteQueue::Close() {
  Lock lock(mutex_);
  const bool is_written = Flush(lock);
  // A file that ends within a record stays open, since the rest belongs there.
  if (!is_using_sink_ && bytes_written_ == bytes_queued_) {
    is_using_sink_ = true;
    lock.unlock();
    sink_.close();
    lock.lock();
    is_using_sink_ = false;
  }
  // Unless another thread has logged meanwhile, or is waiting for the next attempt.
  is_closed_ = bytes_written_ == bytes_queued_ || (!IsWorking() && waiters_ == 0);
  work_.notify_one();
  return is_written;
}

template <class IsDone>
void WriteQueue::WaitForDisk(Lock& lock, const IsDone& is_done) {
  while (!is_done() && !is_stalled_) {
    const uint64_t seen = attempts_;
    is_closed_ = false;
    is_hurried_ = true;
    Wake(lock);
    ++waiters_;
    const bool has_answered = progress_.wait_for(lock, limits_.patience, [&] { return attempts_ != seen; });
    --waiters_;
    if (has_answered) continue;
    is_stalled_ = true;
    on_trouble_(fmt::format("the disk has not answered for {:g} seconds",
                            std::chrono::duration<double>(limits_.patience).count()));
  }
}

void WriteQueue::Wake(Lock& lock) {
  if (has_thread_) {
    work_.notify_one();
    return;
  }
  has_thread_ = StartBackgroundThread([queue = shared_from_this()] { queue->Run(); });
  // At the system's limit on threads, the caller does the writing.
  if (!has_thread_ && !is_using_sink_) WriteBatch(lock);
}

void WriteQueue::Run() {
  Lock lock(mutex_);
  const auto has_work = [&] { return bytes_written_ < bytes_queued_ && !is_using_sink_; };
  while (work_.wait_for(lock, kLinger, [&] { return has_work() || is_closed_; }) && !is_closed_) {
    work_.wait_for(lock, is_failing_ ? limits_.retry : limits_.delay,
                   [&] { return is_hurried_ || is_closed_; });
    if (has_work() && !is_closed_) WriteBatch(lock);
  }
  has_thread_ = false;
}

void WriteQueue::WriteBatch(Lock& lock) {
  is_using_sink_ = true;
  is_hurried_ = false;
  if (batch_.empty()) batch_.swap(pending_);
  do {
    std::string_view part = std::string_view(batch_).substr(batch_done_, kLargeBatch);
    const size_t size = part.size();
    lock.unlock();
    const IoResult<void> result = sink_.write(part, batch_done_ == 0);
    lock.lock();
    batch_done_ += size - part.size();
    bytes_written_ += size - part.size();
    ++attempts_;
    is_stalled_ = false;
    is_failing_ = !result;
    if (is_failing_) on_trouble_(result.error().message());
    progress_.notify_all();
  } while (!is_failing_ && batch_done_ < batch_.size());

  if (batch_done_ == batch_.size()) {
    batch_done_ = 0;
    batch_.clear();
    if (batch_.capacity() > 16 * kLargeBatch) batch_.shrink_to_fit();
  }
  is_using_sink_ = false;
}

}  // namespace tensorglass
