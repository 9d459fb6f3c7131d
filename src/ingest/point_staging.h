#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "store/block.h"

namespace tensorglass {

// Holds the points of many series until they are packed into blocks.
//
// A model that logs 20,000 tags a step writes to 20,000 series in turn. With a growing buffer for each, every
// point would miss the caches and the TLB. Small chunks handed out in order put those writes side by side.
class PointStaging {
  struct Chunk {
    static constexpr size_t kSize = 8;
    std::array<Point, kSize> points;
    Chunk* next;
  };

 public:
  // One series' waiting points.
  class Queue {
   public:
    size_t size() const { return size_; }

   private:
    friend PointStaging;
    Chunk* first_ = nullptr;
    Chunk* last_ = nullptr;
    uint32_t size_ = 0;
  };

  // The queue must hold fewer than kBlockCapacity points.
  void Push(Queue& queue, const Point& point) {
    const size_t place = queue.size_++ % Chunk::kSize;
    if (place == 0) {
      Chunk* chunk = TakeChunk();
      (queue.first_ == nullptr ? queue.first_ : queue.last_->next) = chunk;
      queue.last_ = chunk;
    }
    queue.last_->points[place] = point;
  }

  // Moves the queue's points to `out`. It must have some.
  void Drain(Queue& queue, PointColumns& out);

  // Hands out chunks in order again. Every queue must be empty.
  void Rewind();

 private:
  static constexpr size_t kChunksPerSlab = 1024;

  Chunk* TakeChunk() {
    if (free_ == nullptr) return TakeUnusedChunk();
    return std::exchange(free_, free_->next);
  }
  Chunk* TakeUnusedChunk();

  std::vector<std::unique_ptr<Chunk[]>> slabs_;
  size_t chunks_used_ = 0;
  Chunk* free_ = nullptr;
};

}  // namespace tensorglass
