// One file of the index: a header, and then records that are only ever appended.
//
//   header  "tgindex\n", format version (4), name's length (4), decoder stamp (8), generation (8), name,
//           CRC (4)
//   record  segment's size (8), notes' size (8), notes' CRC (4), CRC of these with the generation and the
//           offset (4), segment, notes
//
// The notes hold a CRC for each block of the segment, so every byte is checked before it is used. Nothing is
// synced: a record that a kill or a power cut has spoilt fails a check.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "storage/descriptor.h"
#include "store/segment.h"

namespace tensorglass {

struct IndexHeader {
  std::string log;
  uint64_t decoder = 0;     // Names the code that read the log.
  uint64_t generation = 0;  // Tells this file from others that have had its path.
};

// Empty if the file is damaged, or of another format version.
std::optional<IndexHeader> ReadIndexHeader(const std::string& path);

struct StoredRecord {
  uint64_t offset = 0;
  uint64_t segment_offset = 0;
  uint64_t segment_size = 0;
  std::string_view notes;
};

// Any process may append to the file or delete it at any time. The first to append wins, and the others add
// no more. Thread-safe.
class IndexFile final : public ColdFile {
 public:
  // Touches no disk.
  IndexFile(std::string path, std::string log, uint64_t decoder);
  ~IndexFile() override;

  const std::string& path() const { return path_; }

  // Offers each sound record until one is refused; the next to be appended takes that one's place.
  // A file of another log or decoder is deleted.
  void Load(const std::function<bool(const StoredRecord&)>& take);
  // Has the next record replace the one at `offset` and those after it.
  void RewindTo(uint64_t offset);

  // The most that the file grows by with such a record.
  uint64_t GrowthFor(uint64_t segment_size, uint64_t notes_size) const;
  // Returns the segment's offset, or nothing if the file is closed, which a failure also makes it.
  IoResult<std::optional<uint64_t>> Append(std::string_view segment, std::string_view notes);

  // Nothing more is appended.
  void Close() { is_closed_ = true; }
  bool is_closed() const { return is_closed_; }
  // Closes and deletes it. Its segments can still be read for a while.
  void Remove();

  bool Read(uint64_t offset, std::span<char> out) override;
  bool Mend(uint64_t offset, std::string_view bytes) override;

 private:
  using SharedDescriptor = std::shared_ptr<const Descriptor>;

  bool IsThisGeneration(const Descriptor& file) const;
  IoResult<Descriptor> OpenToAppend();
  SharedDescriptor OpenToRead();

  const std::string path_;

  std::mutex write_mutex_;
  IndexHeader header_;
  uint64_t end_ = 0;        // Where the next record goes. Zero while there is no file.
  uint64_t size_seen_ = 0;  // Any other size means that another process has written.
  std::atomic<bool> is_closed_ = false;

  std::mutex read_mutex_;
  std::weak_ptr<const Descriptor> reader_;
};

// These fail unless they move all the bytes.
bool ReadExactly(const Descriptor& file, uint64_t offset, std::span<char> out);
IoResult<void> WriteExactly(const Descriptor& file, uint64_t offset, std::string_view bytes);

}  // namespace tensorglass
