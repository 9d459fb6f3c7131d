#pragma once

#include <bit>
#include <cstring>
#include <string>

namespace tensorglass {

static_assert(std::endian::native == std::endian::little, "The formats are read and written in place");

// Reads a little-endian value from any address, aligned or not.
template <class T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void Put(char* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

template <class T>
void AppendBytes(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace tensorglass
