#include "live/capture.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace tensorglass::live {
namespace {

// A large copy goes past the cache: that spares reading the target first, and leaves the training's data
// there. `target` is aligned to 16 bytes.
void CopyForAnotherThread(std::string_view bytes, char* target) {
  size_t done = 0;
#if defined(__SSE2__)
  constexpr size_t kLarge = size_t{256} << 10;
  if (bytes.size() >= kLarge) {
    for (; done + sizeof(__m128i) <= bytes.size(); done += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(target + done),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(&bytes[done])));
    }
    _mm_sfence();
  }
#endif
  std::ranges::copy(bytes.substr(done), target + done);
}

}  // namespace

std::shared_ptr<char> BufferPool::Take(size_t size) {
  std::unique_ptr<char[]> bytes;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto spare = spares_.find(size); spare != spares_.end()) {
      bytes = std::move(spare->second.bytes);
      spares_.erase(spare);
    }
  }
  if (!bytes) bytes = std::make_unique_for_overwrite<char[]>(size);
  return {bytes.release(), [pool = shared_from_this(), size](char* returned) {
            const std::scoped_lock lock(pool->mutex_);
            pool->spares_.emplace(size, Spare{std::unique_ptr<char[]>(returned)});
          }};
}

void BufferPool::Trim() {
  std::vector<Spare> freed;  // Outside the lock, for which the training thread may be waiting.
  const std::scoped_lock lock(mutex_);
  for (auto spare = spares_.begin(); spare != spares_.end();) {
    if (std::exchange(spare->second.is_old, true)) {
      freed.push_back(std::move(spare->second));
      spare = spares_.erase(spare);
    } else {
      ++spare;
    }
  }
}

Capture::Capture(int64_t step, std::vector<TensorInfo> wanted, std::shared_ptr<BufferPool> pool)
    : step_(step), wanted_(std::move(wanted)), pool_(std::move(pool)) {}

void Capture::Put(std::string_view name, const Shape& shape, std::string dtype, int64_t type,
                  std::string_view bytes) {
  const auto wanted = std::ranges::find(wanted_, name, &TensorInfo::name);
  if (wanted == wanted_.end()) return;
  std::shared_ptr<char> copy;
  try {
    copy = pool_->Take(bytes.size());
  } catch (const std::bad_alloc&) {
    Miss(name, "The trainer has no memory for a copy of it.");
    return;
  }
  CopyForAnotherThread(bytes, copy.get());
  Snapshot snapshot{*wanted, type, step_, CountValues(shape).value_or(0), std::move(copy)};
  snapshot.info.shape = shape;
  snapshot.info.dtype = std::move(dtype);
  const std::scoped_lock lock(mutex_);
  results_.insert_or_assign(wanted->name, std::move(snapshot));
}

void Capture::Miss(std::string_view name, std::string reason) {
  const std::scoped_lock lock(mutex_);
  results_.try_emplace(std::string(name), Failure(std::move(reason)));
}

StringMap<Result<Snapshot>> Capture::TakeResults() {
  for (const TensorInfo& tensor : wanted_) Miss(tensor.name, "The trainer did not have it at this step.");
  const std::scoped_lock lock(mutex_);
  for (auto& [name, result] : results_) {
    if (result) result->step = step_;
  }
  return std::exchange(results_, {});
}

}  // namespace tensorglass::live
