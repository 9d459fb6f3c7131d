#include "ingest/point_staging.h"

#include <algorithm>
#include <bit>
#include <new>

#include "base/bytes.h"
#include "base/vectorized.h"

namespace tensorglass {
namespace {

// The first series get room for a whole block, which is quicker to fill and to drain.
constexpr size_t kQueuesWithOneChunk = 64;
constexpr size_t kSmallChunk = 16;
static_assert(kBlockCapacity % kSmallChunk == 0);

// Spread like any other step, it marks a point with a second cell.
constexpr int64_t kWideStep = int64_t{1} << 28;

constexpr uint32_t Spread(int64_t step) {
  const auto bits = static_cast<uint32_t>(step);
  return (bits & 0x7FU) | (bits & 0x3F80U) << 1 | (bits & 0x1FC000U) << 2 | (bits & 0x1FE00000U) << 3;
}

constexpr uint32_t Unspread(uint32_t bytes) {
  const uint32_t pairs = (bytes & 0x00FF00FFU) | (bytes & 0xFF00FF00U) >> 1;
  return (pairs & 0xFFFFU) | pairs >> 16 << 14;
}

static_assert(Unspread(Spread(kWideStep)) == kWideStep && Unspread(Spread(kWideStep - 1)) == kWideStep - 1);

struct StepAndValue {
  int64_t step;
  double value;
};

}  // namespace

bool PointStaging::Push(Queue& queue, const Point& point) {
  const auto narrowed = static_cast<float>(point.value);
  const bool is_float = std::bit_cast<uint64_t>(double{narrowed}) == std::bit_cast<uint64_t>(point.value);
  if (is_float && point.step >= 0 && point.step < kWideStep)
    return PushFloat(queue, {point.wall_time, Spread(point.step), narrowed});

  if (!PushFloat(queue, {point.wall_time, Spread(kWideStep), 0})) return false;
  if (queue.second_cells_ == nullptr) queue.second_cells_ = new (Take(sizeof(Queue))) Queue;
  Queue& second = *queue.second_cells_;
  if (second.next_ == second.end_) MoveToNextChunk(second);
  Put(reinterpret_cast<char*>(second.next_++), StepAndValue{point.step, point.value});
  return true;
}

TENSORGLASS_VECTORIZED void PointStaging::Widen(const Queue& queue, PointColumns& out) {
  const size_t size = queue.size();
  size_t at = 0;
  for (Chunk* chunk = queue.first_; at < size; chunk = chunk->next) {
    __builtin_prefetch(chunk->next);
    const size_t count = std::min(chunk->capacity, size - at);
    const char* const cells = reinterpret_cast<const char*>(chunk->cells());
    // Read as two words, a shape that the compiler knows how to take apart with vectors.
#pragma GCC ivdep
    for (size_t i = 0; i < count; ++i) {
      const auto time = Load<uint64_t>(cells + sizeof(Cell) * i);
      const auto rest = Load<uint64_t>(cells + sizeof(Cell) * i + sizeof time);
      out.wall_times[at + i] = std::bit_cast<double>(time);
      out.steps[at + i] = Unspread(static_cast<uint32_t>(rest));
      out.values[at + i] = std::bit_cast<float>(static_cast<uint32_t>(rest >> 32));
    }
    at += count;
  }
  out.size = size;
}

void PointStaging::Drain(Queue& queue, PointColumns& out) {
  Widen(queue, out);
  Enter(queue, queue.first_, 0);
  if (queue.second_cells_ == nullptr) return;

  Queue& second = *queue.second_cells_;
  Enter(second, second.first_, 0);
  for (size_t i = 0; i < out.size; ++i) {
    if (out.steps[i] != kWideStep) continue;
    if (second.next_ == second.end_) Enter(second, second.current_->next, 0);
    const auto [step, value] = Load<StepAndValue>(reinterpret_cast<const char*>(second.next_++));
    out.steps[i] = step;
    out.values[i] = value;
  }
  Enter(second, second.first_, 0);
}

void PointStaging::Rewind() { bytes_used_ = queues_ = 0; }

bool PointStaging::MoveToNextChunk(Queue& queue) {
  const size_t size = queue.size();
  if (size == kBlockCapacity) return false;
  Chunk*& next = queue.current_ == nullptr ? queue.first_ : queue.current_->next;
  if (next == nullptr)
    next = MakeChunk(size == 0 && queues_++ < kQueuesWithOneChunk ? kBlockCapacity : kSmallChunk);
  Enter(queue, next, size);
  return true;
}

PointStaging::Chunk* PointStaging::MakeChunk(size_t capacity) {
  return new (Take(sizeof(Chunk) + capacity * sizeof(Cell))) Chunk{.capacity = capacity};
}

void* PointStaging::Take(size_t bytes) {
  const size_t left = kSlabSize - bytes_used_ % kSlabSize;
  if (bytes > left) bytes_used_ += left;
  if (bytes_used_ / kSlabSize == slabs_.size()) slabs_.emplace_back(kSlabSize);
  char* const memory = slabs_[bytes_used_ / kSlabSize].data() + bytes_used_ % kSlabSize;
  bytes_used_ += bytes;
  return memory;
}

void PointStaging::Enter(Queue& queue, Chunk* chunk, size_t before) {
  queue.current_ = chunk;
  queue.next_ = chunk->cells();
  queue.end_ = queue.next_ + chunk->capacity;
  queue.before_current_ = before;
}

}  // namespace tensorglass
