// The copies that the training thread takes for one frame.
#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "live/channel.h"
#include "live/tensor.h"

namespace tensorglass::live {

// Reuses the memory of old snapshots: touching new pages costs several times the copy. Thread-safe.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
 public:
  std::shared_ptr<char> Take(size_t size);
  // Frees the spare buffers that nobody has asked for since the last call.
  void Trim();

 private:
  struct Spare {
    std::unique_ptr<char[]> bytes;
    bool is_old = false;
  };

  std::mutex mutex_;
  std::multimap<size_t, Spare> spares_;
};

// Any thread may add to it, until it is handed to the publisher.
class Capture {
 public:
  Capture(int64_t step, std::vector<TensorInfo> wanted, std::shared_ptr<BufferPool> pool);

  // For a trainer that learns its step only afterwards.
  void set_step(int64_t step) { step_ = step; }
  Clock::time_point start() const { return start_; }
  const std::vector<TensorInfo>& wanted() const { return wanted_; }

  // Copies `bytes`, which are of the real type `type`. `dtype` is the name to show. A tensor that is not
  // wanted is ignored.
  void Put(std::string_view name, const Shape& shape, std::string dtype, int64_t type,
           std::string_view bytes);
  void Miss(std::string_view name, std::string reason);

  // For each wanted name, its snapshot or why there is none.
  StringMap<Result<Snapshot>> TakeResults();

 private:
  std::atomic<int64_t> step_;
  const Clock::time_point start_ = Clock::now();
  const std::vector<TensorInfo> wanted_;
  const std::shared_ptr<BufferPool> pool_;
  std::mutex mutex_;
  StringMap<Result<Snapshot>> results_;
};

}  // namespace tensorglass::live
