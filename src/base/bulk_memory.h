#pragma once

#include <cstddef>

namespace tensorglass {

// Memory that will be filled at once. If it is large, it goes straight back to the system when freed.
class BulkMemory {
 public:
  // Smaller ones come from the heap, since a process may have only some 65,000 mappings.
  static constexpr size_t kSmallestMapping = size_t{512} << 10;

  // Throws std::bad_alloc.
  explicit BulkMemory(size_t size);
  BulkMemory(const BulkMemory&) = delete;
  BulkMemory& operator=(const BulkMemory&) = delete;
  ~BulkMemory();

  char* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  char* data_;
  size_t size_;
};

}  // namespace tensorglass
