#include "analysis/graph/blob.h"

#include <fmt/format.h>

#include "formats/event.h"
#include "formats/record.h"
#include "formats/wire.h"
#include "storage/local_files.h"

namespace tensorglass {
namespace {

constexpr uint32_t kTensorStringValues = 8;
constexpr uint32_t kTaggedRunMetadataBytes = 2;

Result<std::string> ContentOf(const Event& event, uint32_t value_index) {
  if (event.form == Event::Form::kRunMetadata) {
    return std::string(wire::BytesField(event.payload, kTaggedRunMetadataBytes));
  }
  if (event.form != Event::Form::kSummary) return std::string(event.payload);
  if (value_index >= event.values.size()) return Failure("its event file has changed since it was read");
  return std::string(wire::BytesField(event.values[value_index].payload, kTensorStringValues));
}

bool IsSoundRecord(std::string_view record, size_t payload_length) {
  return record.size() == payload_length + kRecordOverhead &&
         PayloadLength(record.data()) == payload_length &&
         PayloadIsIntact(record.substr(kRecordHeaderSize, payload_length));
}

}  // namespace

std::string Blob::Key() const {
  if (!item) return fmt::format("{} {}", file_stamp, path);
  return fmt::format("{} {} {} {} {}", item->record_offset, item->payload_length, item->value_index,
                     item->wall_time, path);
}

Result<std::string> Blob::Read() const {
  if (const IoResult<FileStatus> status = StatPath(path); !item && status && status->size > kLongestPayload) {
    return Failure("it is over 2 GB, which no protobuf message can be");
  }
  IoResult<std::string> bytes =
      item ? ReadFilePart(path, item->record_offset, item->payload_length + kRecordOverhead)
           : ReadFilePart(path, 0, kLongestPayload);
  if (!bytes) return Failure(fmt::format("it cannot be read ({})", bytes.error().message()));
  if (!item) return std::move(*bytes);

  Event event;
  if (!IsSoundRecord(*bytes, item->payload_length) ||
      !DecodeEvent(std::string_view(*bytes).substr(kRecordHeaderSize, item->payload_length), event)) {
    return Failure("its event file has changed since it was read");
  }
  return wire::Guarded([&] { return ContentOf(event, item->value_index); });
}

}  // namespace tensorglass
