#include "analysis/graph/blob.h"

#include <fmt/format.h>

#include "analysis/item_record.h"
#include "base/working_memory.h"
#include "formats/record.h"
#include "formats/wire.h"
#include "storage/files.h"

namespace tensorglass {
namespace {

constexpr uint32_t kTensorStringValues = 8;
constexpr uint32_t kTaggedRunMetadataBytes = 2;

Result<std::string> ContentOf(const Event& event) {
  if (event.form == Event::Form::kRunMetadata) {
    return std::string(wire::BytesField(event.payload, kTaggedRunMetadataBytes));
  }
  if (event.form != Event::Form::kSummary) return std::string(event.payload);
  return std::string(wire::BytesField(OwnValueOf(event).payload, kTensorStringValues));
}

}  // namespace

std::string Blob::Key() const {
  if (!item) return fmt::format("{} {}", file_stamp, path);
  return fmt::format("{} {} {} {} {}", item->record_offset, item->payload_length, item->value_index,
                     item->wall_time, path);
}

uint64_t Blob::Size() const {
  return item ? item->payload_length : StatPath(path).value_or(FileStatus()).size;
}

Result<std::string> Blob::Read() const {
  const uint64_t size = Size();
  if (size > kLongestPayload) return Failure("it is over 2 GB, which no protobuf message can be");
  // A record is read whole, and its content copied out.
  if (const Result<void> fits = CheckFits(item ? 2 * size : size); !fits) return Failure(fits.error());
  if (item) {
    return DecodeItem(path, *item,
                      [&](const Event& event) { return wire::Guarded([&] { return ContentOf(event); }); });
  }
  IoResult<std::string> bytes = ReadFilePart(path, 0, kLongestPayload);
  if (!bytes) return Failure(fmt::format("it cannot be read ({})", bytes.error().message()));
  return std::move(*bytes);
}

}  // namespace tensorglass
