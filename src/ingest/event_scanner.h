#pragma once

#include <cstdint>
#include <deque>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/event.h"
#include "formats/record_reader.h"
#include "formats/scalar_frame.h"
#include "formats/scalar_layout.h"
#include "ingest/point_staging.h"
#include "ingest/stretch.h"
#include "store/file_contents.h"
#include "store/tag_table.h"

namespace tensorglass {

// Turns records into blocks and item positions. For one thread at a time. It keeps its buffers and what it
// has learnt about tags from one scan to the next, so a warm scanner allocates nothing for a point.
class EventScanner {
 public:
  explicit EventScanner(TagTable& tags) : tags_(tags) {}

  // `range` must begin where a record is expected.
  Stretch Scan(RecordReader& reader, ByteRange range);

  std::vector<char>& read_buffer() { return read_buffer_; }
  size_t known_tags() const { return slots_.size(); }

 private:
  struct Slot;

  // All that the short path touches of a tag. Lanes lie side by side in the order in which tags first came.
  struct Lane {
    ScalarLayout layout;
    // Of the last record, if that was a float of this layout.
    const ScalarFrame* frame = &ScalarFrame::kNone;
    Lane* successor = this;  // The tag that came after this one last time, and probably will again.
    PointStaging::Queue staged;
    Slot* slot = nullptr;
  };

  struct Slot {
    Lane& lane;
    std::string logged_tag;
    TagId tag;
    bool seen = false;  // In the current scan, which the next two members are of.
    TagContents contents;
    std::vector<std::pair<std::string, std::vector<Item>>> items;  // By plugin.
  };

  // A round is a record of each tag, from the expected one until that is expected again.
  const char* Skim(BufferedRecords records);
  const char* ScanExpectedFloats(BufferedRecords records, const Lane* until);
  const char* ScanRounds(BufferedRecords records, size_t round_size);
  bool AreExpectedRounds(Strided rounds) const;
  void StageRounds(Strided rounds);
  void ScanRecord(std::string_view record, uint64_t offset);
  void DecodeRecord(std::string_view record, uint64_t offset);
  void AddValue(std::string_view record, uint64_t offset, uint32_t index);
  void AddItem(Slot& slot, std::string_view plugin, std::string_view record, uint64_t offset, uint32_t index);
  void AddMarker(uint64_t offset);
  void Stage(Lane& lane, const Point& point);
  void Seal(Slot& slot);
  void ExpectFrameOf(std::string_view record, const EventHead& head, Lane& lane);
  Slot& VisitSlot(std::string_view logged_tag);
  Slot& FindSlot(std::string_view logged_tag);
  TagContents TakeContents(Slot& slot);

  TagTable& tags_;
  std::vector<char> read_buffer_;
  std::pmr::monotonic_buffer_resource lane_memory_;
  std::pmr::deque<Lane> lanes_{&lane_memory_};
  std::deque<Slot> slots_;
  std::unordered_map<std::string_view, Slot*> slot_of_tag_;
  Lane before_first_;
  Lane* previous_ = &before_first_;
  ScalarFrames frames_;
  PointStaging staging_;
  Event event_;

  // Of the current scan.
  Stretch stretch_;
  std::vector<Slot*> seen_;
  std::vector<Slot*> staged_since_marker_;
  uint64_t block_offset_ = 0;
  double last_wall_time_ = 0;
};

}  // namespace tensorglass
