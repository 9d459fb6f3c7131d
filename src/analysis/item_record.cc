#include "analysis/item_record.h"

#include <bit>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <protozero/pbf_writer.hpp>

#include "base/crc32c.h"
#include "base/recent_cache.h"
#include "formats/record.h"
#include "formats/wire.h"

namespace tensorglass {
namespace {

constexpr uint32_t kSummaryField = 5;
constexpr uint32_t kValueField = 1;

bool IsSoundRecord(std::string_view record, size_t payload_length) {
  return record.size() == payload_length + kRecordOverhead &&
         PayloadLength(record.data()) == payload_length &&
         PayloadIsIntact(record.substr(kRecordHeaderSize, payload_length));
}

// A job that is run again writes records of the same lengths at the same offsets.
bool IsEventOf(const Item& item, const Event& event) {
  return event.step == item.step &&
         std::bit_cast<uint64_t>(event.wall_time) == std::bit_cast<uint64_t>(item.wall_time) &&
         (event.form != Event::Form::kSummary || item.value_index < event.values.size());
}

auto Changed() { return Failure("its event file has changed since it was read"); }

auto Unreadable(std::error_code error) {
  return Failure(fmt::format("it cannot be read ({})", error.message()));
}

Result<void> ReadWholeRecord(const InputFile& file, const Item& item, std::string& bytes, Event& event) {
  bytes.resize(item.payload_length + kRecordOverhead);
  const IoResult<size_t> count = file.ReadAt(item.record_offset, bytes);
  if (!count) return Unreadable(count.error());
  const std::string_view record = std::string_view(bytes).substr(0, *count);
  if (!IsSoundRecord(record, item.payload_length) ||
      !DecodeEvent(record.substr(kRecordHeaderSize, item.payload_length), event) || !IsEventOf(item, event)) {
    return Changed();
  }
  return {};
}

struct ValuePlace {
  uint32_t offset;  // In its record.
  uint32_t size;
  uint32_t checksum;
};
using ValuePlaces = std::vector<ValuePlace>;

// Of a record that was decoded without fault.
ValuePlaces PlacesIn(std::string_view record) {
  ValuePlaces places;
  const std::string_view payload = record.substr(kRecordHeaderSize, record.size() - kRecordOverhead);
  for (const std::string_view summary : wire::BytesFields(payload, kSummaryField)) {
    for (const std::string_view value : wire::BytesFields(summary, kValueField)) {
      places.push_back({static_cast<uint32_t>(value.data() - record.data()),
                        static_cast<uint32_t>(value.size()), Crc32c(value)});
    }
  }
  return places;
}

// TensorFlow 1 puts all of a step's summaries in one record. Reading it whole for each of them would take
// time that grows with the square of their number, so where they lie is kept. False if this did not give the
// value.
bool ReadValueAlone(const InputFile& file, const std::string& path, const Item& item, std::string& value) {
  constexpr size_t kSmallRecord = 4096;
  constexpr size_t kMostRecords = 1 << 16;
  if (item.payload_length < kSmallRecord) return false;
  // Never destroyed, as threads may still use it while the process exits.
  static auto* const known = new RecentCache<ValuePlaces>(kMostRecords);
  const auto places = known->Get(
      fmt::format("{} {} {} {} {}", item.record_offset, item.payload_length, item.step, item.wall_time, path),
      [&] {
        std::string record;
        Event event;
        return ReadWholeRecord(file, item, record, event).map([&] { return PlacesIn(record); });
      },
      MemoryShare::kSummaries,
      [](const ValuePlaces& found) { return found.capacity() * sizeof(ValuePlace); });
  if (!places || item.value_index >= (*places)->size()) return false;
  const ValuePlace place = (**places)[item.value_index];
  value.resize(place.size);
  return file.ReadAt(item.record_offset + place.offset, value) == place.size &&
         Crc32c(value) == place.checksum;
}

Result<void> ReadFromFile(const InputFile& file, const std::string& path, const Item& item,
                          std::string& bytes, Event& event) {
  if (item.value_index == kOwnValue) return ReadWholeRecord(file, item, bytes, event);
  std::string value;
  if (!ReadValueAlone(file, path, item, value)) {
    if (Result<void> read = ReadWholeRecord(file, item, bytes, event); !read) return read;
    const ValuePlaces places = PlacesIn(bytes);
    if (item.value_index >= places.size()) return Changed();
    value = bytes.substr(places[item.value_index].offset, places[item.value_index].size);
  }
  std::string summary;
  protozero::pbf_writer(summary).add_bytes(kValueField, value);
  bytes.clear();
  protozero::pbf_writer(bytes).add_bytes(kSummaryField, summary);
  if (!DecodeEvent(bytes, event)) return Changed();
  event.step = item.step;
  event.wall_time = item.wall_time;
  return {};
}

}  // namespace

Result<void> ReadItemEvent(const std::string& path, const Item& item, std::string& bytes, Event& event) {
  const IoResult<InputFile> file = InputFile::Open(path);
  if (!file) return Unreadable(file.error());
  return ReadFromFile(*file, path, item, bytes, event);
}

Result<void> ItemReader::Read(const std::string& path, const Item& item) {
  if (!file_ || path != path_) {
    IoResult<InputFile> opened = InputFile::Open(path);
    if (!opened) return Unreadable(opened.error());
    file_.emplace(std::move(*opened));
    path_ = path;
  }
  return ReadFromFile(*file_, path, item, bytes_, event_);
}

}  // namespace tensorglass
