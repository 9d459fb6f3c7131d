#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>

#include "base/bulk_memory.h"
#include "store/block.h"

namespace tensorglass {

// Holds the points of many series until they are packed into blocks.
//
// A model that logs 20,000 tags a step writes to 20,000 series in turn. With a growing buffer for each, every
// point would miss the caches and the TLB. Small chunks handed out in order put those writes side by side.
class PointStaging {
 public:
  // A point whose step or value does not fit is marked in its step, and has those in a second cell.
  struct Cell {
    double wall_time;
    // Seven bits in each byte. Vectors join them later, for less than a loop would pay.
    uint32_t spread_step;
    float value;
  };

 private:
  // Its cells follow it.
  struct alignas(Cell) Chunk {
    Cell* cells() { return reinterpret_cast<Cell*>(this + 1); }

    Chunk* next = nullptr;
    size_t capacity = 0;
  };

 public:
  // One series' waiting points. It keeps its chunks from block to block.
  class Queue {
   public:
    size_t size() const { return current_ == nullptr ? 0 : before_current_ + (next_ - current_->cells()); }

   private:
    friend PointStaging;
    Cell* next_ = nullptr;
    Cell* end_ = nullptr;
    Chunk* first_ = nullptr;
    Chunk* current_ = nullptr;
    size_t before_current_ = 0;
    Queue* second_cells_ = nullptr;
  };

  // Both return false, and add nothing, if the queue holds kBlockCapacity points.
  bool Push(Queue& queue, const Point& point);
  [[gnu::always_inline]] bool PushFloat(Queue& queue, const Cell& point) {
    if (queue.next_ == queue.end_ && !MoveToNextChunk(queue)) [[unlikely]] {
      return false;
    }
    *queue.next_++ = point;
    return true;
  }

  // Adds `point_at(i)` from `first` on, up to `end` or until the queue is full. Returns where it stopped.
  template <class PointAt>
  [[gnu::always_inline]] size_t PushFloats(Queue& queue, size_t first, size_t end, const PointAt& point_at) {
    while (first < end && (queue.next_ != queue.end_ || MoveToNextChunk(queue))) {
      Cell* cell = queue.next_;
      const size_t stop = std::min<size_t>(end, first + (queue.end_ - cell));
      for (; first < stop; ++first) *cell++ = point_at(first);
      queue.next_ = cell;
    }
    return first;
  }

  // Moves the queue's points to `out`. It must have some.
  static void Drain(Queue& queue, PointColumns& out);

  // Hands out its memory again, so no queue that has been pushed to may be used any more.
  void Rewind();

 private:
  static constexpr size_t kSlabSize = BulkMemory::kSmallestMapping;

  [[gnu::cold]] bool MoveToNextChunk(Queue& queue);
  Chunk* MakeChunk(size_t capacity);
  void* Take(size_t bytes);
  static void Enter(Queue& queue, Chunk* chunk, size_t before);
  static void Widen(const Queue& queue, PointColumns& out);

  std::deque<BulkMemory> slabs_;
  size_t bytes_used_ = 0;  // Counted through the slabs in order.
  size_t queues_ = 0;
};

}  // namespace tensorglass
