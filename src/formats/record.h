// TFRecord framing: a 64-bit length, its masked CRC-32C, the payload, and the payload's masked CRC-32C.
// Records follow one another with no file header, padding or marker between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/crc32c.h"

namespace tensorglass {

inline constexpr size_t kRecordHeaderSize = 12;
inline constexpr size_t kRecordFooterSize = 4;
inline constexpr size_t kRecordOverhead = kRecordHeaderSize + kRecordFooterSize;
inline constexpr uint64_t kLongestPayload = 0x7FFFFFFF;  // Protobuf's own limit.

// The payload's length, if the kRecordHeaderSize bytes at `header` are a sound header.
inline std::optional<size_t> PayloadLength(const char* header) {
  const auto length = Load<uint64_t>(header);
  if (length > kLongestPayload || MaskedCrc32c({header, 8}) != Load<uint32_t>(header + 8)) [[unlikely]]
    return std::nullopt;
  return length;
}

// `payload` must be followed in memory by its record's footer.
inline bool PayloadIsIntact(std::string_view payload) {
  return MaskedCrc32c(payload) == Load<uint32_t>(payload.data() + payload.size());
}

inline void AppendRecord(std::string& out, std::string_view payload) {
  AppendBytes(out, uint64_t{payload.size()});
  AppendBytes(out, MaskedCrc32c(std::string_view(out).substr(out.size() - 8)));
  out += payload;
  AppendBytes(out, MaskedCrc32c(payload));
}

}  // namespace tensorglass
