#pragma once

#include <unistd.h>

#include <string_view>

#include "base/result.h"
#include "storage/descriptor.h"

namespace tensorglass {

// Removes from the front of `bytes` what it wrote, so that after a failure the rest can be tried again.
inline IoResult<void> WriteAll(const Descriptor& file, std::string_view& bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return LastIoError();
    if (written > 0) bytes.remove_prefix(written);
  }
  return {};
}

}  // namespace tensorglass
