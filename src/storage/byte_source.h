#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/result.h"

namespace tensorglass {

// Bytes that can be read at any offset, from several threads at once.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Fills `out`, or as much of it as there is before the end. Returns the number of bytes read.
  virtual IoResult<size_t> ReadAt(uint64_t offset, std::span<char> out) const = 0;
};

}  // namespace tensorglass
