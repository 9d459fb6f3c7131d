#include "ingest/point_staging.h"

#include <algorithm>

namespace tensorglass {

void PointStaging::Drain(Queue& queue, PointColumns& out) {
  static_assert(kBlockCapacity % Chunk::kSize == 0);
  out.size = queue.size_;
  const Chunk* chunk = queue.first_;
  for (size_t at = 0; at < out.size; at += Chunk::kSize) {
    if (at > 0) chunk = chunk->next;
    const size_t count = std::min(Chunk::kSize, out.size - at);
    for (size_t i = 0; i < count; ++i) out.Set(at + i, chunk->points[i]);
  }
  queue.last_->next = std::exchange(free_, queue.first_);
  queue = {};
}

void PointStaging::Rewind() {
  chunks_used_ = 0;
  free_ = nullptr;
}

PointStaging::Chunk* PointStaging::TakeUnusedChunk() {
  const size_t index = chunks_used_++;
  if (index / kChunksPerSlab == slabs_.size())
    slabs_.push_back(std::make_unique_for_overwrite<Chunk[]>(kChunksPerSlab));
  return &slabs_[index / kChunksPerSlab][index % kChunksPerSlab];
}

}  // namespace tensorglass
