// What the writer and the reader of captures share. A file is the magic, the heading, the index and then the
// values. Heading and index are JSON, each after its length and its checksum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tensorglass::capture_layout {

inline constexpr std::string_view kMagic = "\x89TGCAP\r\n";
inline constexpr int kVersion = 1;
inline constexpr size_t kSectionHeaderSize = sizeof(uint64_t) + sizeof(uint32_t);

}  // namespace tensorglass::capture_layout
