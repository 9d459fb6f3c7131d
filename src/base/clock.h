#pragma once

#include <chrono>

namespace tensorglass {

// The wall time, as event files count it.
inline double UnixSeconds() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace tensorglass
