#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "ingest/file_position.h"
#include "store/run.h"
#include "store/tag_table.h"

namespace tensorglass {

class Index;

// The index's side of one reading of an event file, from its first byte on. What has been read is a series of
// saved stretches, and then a tail of loose blocks that is too small to save yet. For one thread at a time.
class IndexedLog {
 public:
  struct Restored {
    FilePosition position;
    FileContents contents;
  };

  // `real_path` is looked up if it is empty.
  IndexedLog(std::shared_ptr<Index> index, std::string path, TagTable& tags, std::string real_path = {});
  IndexedLog(const IndexedLog&) = delete;
  IndexedLog& operator=(const IndexedLog&) = delete;
  // Saves the tail.
  ~IndexedLog();

  // What the index knows of the file, unless it is stale. The caller checks the anchor, as for any growth.
  std::optional<Restored> Restore(const InputFile& file);

  // Whether it has been restored or added to.
  bool is_begun() const { return saved_offset_ > 0; }
  // Whether blocks were found to be in neither the index nor the log, which must then be read again.
  bool is_lost() const;
  // Deletes the entry. Stretches can still be saved, but only to be spilled.
  void Discard();

  // Whether so many bytes of a log with so many tags make blocks of a useful size.
  static bool IsWorthSaving(uint64_t bytes, size_t tags);
  uint64_t saved_offset() const { return saved_offset_; }

  // Moves the stretch's blocks into a segment. For any thread.
  void Prepare(const InputFile& file, Stretch& stretch) const;
  // Takes a prepared stretch that follows the saved ones, and the position after it.
  void Save(Stretch& stretch, const FilePosition& position);

  // Moves the loose blocks of `contents` into a segment, and saves it.
  void SaveTail(const InputFile& file, const FilePosition& position, FileContents& contents);
  // Has the tail saved when this or the process ends.
  void SaveTailLater(const FilePosition& position, std::shared_ptr<const EventFile> snapshot);

 private:
  class Source;

  std::shared_ptr<Index> index_;
  std::shared_ptr<Source> source_;
  uint64_t saved_offset_ = 0;
};

}  // namespace tensorglass
