// Reads a value that stayed in its event file back from there.
#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "formats/event.h"
#include "storage/files.h"
#include "store/file_contents.h"

namespace tensorglass {

// Where an item's own value is in the event that is read for it, whatever its place in the record.
inline constexpr uint32_t kOwnValue = 0;

// A record of another form than a summary has no values.
inline SummaryValue OwnValueOf(const Event& event) {
  return event.values.empty() ? SummaryValue{} : event.values[kOwnValue];
}

// Fills `event` with views into `bytes`. It may lack the record's other values. Fails, with a clause that
// says why, unless the value is still the one that was indexed.
Result<void> ReadItemEvent(const std::string& path, const Item& item, std::string& bytes, Event& event);

// Calls `decode` with the item's event, which lasts until it returns its Result.
template <class Decode>
auto DecodeItem(const std::string& path, const Item& item, const Decode& decode)
    -> decltype(decode(Event{})) {
  std::string bytes;
  Event event;
  if (const Result<void> read = ReadItemEvent(path, item, bytes, event); !read) return Failure(read.error());
  return decode(event);
}

// Reads many summaries in a row, with one opening of each file.
class ItemReader {
 public:
  // Calls `decode` with the item's value, which lasts until it returns its Result.
  template <class Decoder>
  auto Decode(const std::string& path, const Item& item, const Decoder& decode)
      -> decltype(decode(SummaryValue{})) {
    if (const Result<void> read = Read(path, item); !read) return Failure(read.error());
    return decode(OwnValueOf(event_));
  }

 private:
  Result<void> Read(const std::string& path, const Item& item);

  std::string path_;
  std::optional<InputFile> file_;
  std::string bytes_;
  Event event_;
};

}  // namespace tensorglass
