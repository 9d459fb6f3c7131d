#include "support/events.h"

namespace tensorglass::test {
namespace {

uint32_t Masked(std::string_view data) {
  const uint32_t crc = ReferenceCrc32c(data);
  return (crc >> 15 | crc << 17) + 0xA282EAD8U;
}

std::string EventRecord(double wall_time, int64_t step, const std::string& body) {
  return Framed(DoubleField(1, wall_time) + (step != 0 ? IntField(2, step) : "") + body);
}

}  // namespace

std::string Varint(uint64_t value) {
  std::string out;
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  return out + static_cast<char>(value);
}

std::string IntField(uint32_t field, int64_t value) { return Varint(field << 3) + Varint(value); }
std::string FloatField(uint32_t field, float value) { return Varint(field << 3 | 5) + Raw(value); }
std::string DoubleField(uint32_t field, double value) { return Varint(field << 3 | 1) + Raw(value); }

std::string BytesField(uint32_t field, std::string_view bytes) {
  return Varint(field << 3 | 2) + Varint(bytes.size()) + std::string(bytes);
}

uint32_t ReferenceCrc32c(std::string_view data) {
  uint32_t crc = ~0U;
  for (const char byte : data) {
    crc ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0x82F63B78U;
  }
  return ~crc;
}

std::string Framed(std::string_view payload) {
  const std::string length = Raw(uint64_t{payload.size()});
  return length + Raw(Masked(length)) + std::string(payload) + Raw(Masked(payload));
}

std::string SimpleValue(std::string_view tag, float value) {
  return BytesField(1, tag) + FloatField(2, value);
}

std::string TensorValue(std::string_view tag, std::string_view tensor, std::string_view plugin) {
  const std::string metadata = plugin.empty() ? "" : BytesField(9, BytesField(1, BytesField(1, plugin)));
  return BytesField(1, tag) + BytesField(8, tensor) + metadata;
}

std::string FloatTensor(float value) {
  return IntField(1, 1) + BytesField(2, "") + BytesField(4, Raw(value));
}

std::string ValueRecord(double wall_time, int64_t step, std::string_view value) {
  return EventRecord(wall_time, step, BytesField(5, BytesField(1, value)));
}

std::string ScalarRecord(double wall_time, int64_t step, float value, std::string_view tag) {
  return ValueRecord(wall_time, step, SimpleValue(tag, value));
}

std::string VersionRecord(double wall_time) {
  return EventRecord(wall_time, 0, BytesField(3, "brain.Event:2"));
}

std::string StartRecord(double wall_time, int64_t step) {
  return EventRecord(wall_time, step, BytesField(7, IntField(1, 1)));
}

std::string Steps(int64_t first, int64_t last, double first_time, float offset) {
  std::string records;
  for (int64_t step = first; step <= last; ++step) {
    records +=
        ScalarRecord(first_time + static_cast<double>(step - first), step, static_cast<float>(step) + offset);
  }
  return records;
}

}  // namespace tensorglass::test
