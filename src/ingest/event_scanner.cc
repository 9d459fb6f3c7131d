#include "ingest/event_scanner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "base/vectorized.h"
#include "formats/scalar.h"
#include "model/plugins.h"

namespace tensorglass {
namespace {

// Such a value tells nothing of its tag's tensors. If it did, a scan that happened to begin with one would
// file them otherwise than a scan of the whole file.
bool IsLegacyMedia(const SummaryValue& value) {
  using Form = SummaryValue::Form;
  return value.form == Form::kImage || value.form == Form::kHistogram || value.form == Form::kAudio;
}

[[gnu::always_inline]] inline PointStaging::Cell FloatIn(const char* record, const ScalarFrame& frame,
                                                         const ScalarLayout& layout) {
  return {ScalarFrame::WallTime(record), frame.SpreadStep(record),
          layout.FloatBefore(record + frame.record_size() - kRecordFooterSize)};
}

}  // namespace

// Takes records for as long as each has the frame and the body that its tag's last one had. After the first,
// it also stops before a record of `until`.
TENSORGLASS_VECTORIZED const char* EventScanner::ScanExpectedFloats(BufferedRecords records,
                                                                    const Lane* until) {
  const char* record = records.first;
  if (record >= records.last_start) return record;
  // A record that ends after the last start is left over, which spares a second bound.
  auto room = static_cast<size_t>(records.last_start - record);
  const char* last_record = nullptr;
  Lane* previous = previous_;
  do {
    Lane& lane = *previous->successor;
    const ScalarFrame& frame = *lane.frame;
    const size_t size = frame.record_size();
    if (size > room) [[unlikely]]
      break;
    const char* const footer = record + size - kRecordFooterSize;
    // First, so that its chain of instructions runs beside the comparison's.
    const bool is_intact = frame.PayloadIsIntact(footer);
    Differences differences;
    frame.CompareHead(record, differences);
    lane.layout.CompareBody(footer, differences);
    if (differences.any() || !is_intact ||
        !staging_.PushFloat(lane.staged, FloatIn(record, frame, lane.layout))) [[unlikely]]
      break;
    previous = &lane;
    last_record = record;
    record += size;
    room -= size;
  } while (previous->successor != until);
  previous_ = previous;
  if (last_record != nullptr) last_wall_time_ = ScalarFrame::WallTime(last_record);
  return record;
}

[[gnu::always_inline]] inline bool EventScanner::AreExpectedRounds(Strided rounds) const {
  const Lane* lane = previous_;
  do {
    lane = lane->successor;
    const ScalarFrame& frame = *lane->frame;
    const Strided footers = rounds + (frame.record_size() - kRecordFooterSize);
    Differences differences;
    frame.CompareHead(rounds, differences);
    lane->layout.CompareBody(footers, differences);
    if (differences.any() || !frame.PayloadsAreIntact(footers)) return false;
    rounds = footers + kRecordFooterSize;
  } while (lane != previous_);
  return true;
}

[[gnu::always_inline]] inline void EventScanner::StageRounds(Strided rounds) {
  Lane* lane = previous_;
  do {
    lane = lane->successor;
    const ScalarFrame& frame = *lane->frame;
    const auto point_at = [&](size_t round) { return FloatIn(rounds[round], frame, lane->layout); };
    size_t done = 0;
    while ((done = staging_.PushFloats(lane->staged, done, rounds.count, point_at)) < rounds.count)
      Seal(*lane->slot);
    last_wall_time_ = ScalarFrame::WallTime(rounds[rounds.count - 1]);
    rounds = rounds + frame.record_size();
  } while (lane != previous_);
}

// The hot loop. A training logs the same tags at each step, so a tag's records lie at equal distances. Taking
// several of them at once keeps what they must match in registers. The round before must have been as
// expected.
TENSORGLASS_VECTORIZED const char* EventScanner::ScanRounds(BufferedRecords records, size_t round_size) {
  const char* record = records.first;
  for (const size_t count : {4 * Strided::kGroup, Strided::kGroup}) {
    while (count * round_size <= static_cast<size_t>(records.last_start - record) &&
           AreExpectedRounds({record, round_size, count})) {
      StageRounds({record, round_size, count});
      record += count * round_size;
    }
  }
  return record;
}

inline const char* EventScanner::Skim(BufferedRecords records) {
  const char* const start = records.first;
  const Lane* const first_lane = previous_->successor;
  records.first = ScanExpectedFloats(records, first_lane);
  if (records.first == start || previous_->successor != first_lane) return records.first;
  records.first = ScanRounds(records, records.first - start);
  return ScanExpectedFloats(records, nullptr);
}

// For doubles, long steps, and a step that has grown by a byte.
inline void EventScanner::ScanRecord(std::string_view record, uint64_t offset) {
  Lane& expected = *previous_->successor;
  const std::optional<EventHead> head = SplitEventHead(record);
  if (head && expected.layout.Matches(*head) && std::isfinite(head->wall_time)) {
    Stage(expected, {head->step, head->wall_time, expected.layout.ValueOf(*head)});
    ExpectFrameOf(record, *head, expected);
    last_wall_time_ = head->wall_time;
    previous_ = &expected;
  } else {
    DecodeRecord(record, offset);
  }
}

inline void EventScanner::ExpectFrameOf(std::string_view record, const EventHead& head, Lane& lane) {
  if (!lane.layout.is_double()) lane.frame = &frames_.Of(record, record.size() - head.body.size());
}

void EventScanner::Stage(Lane& lane, const Point& point) {
  if (lane.staged.size() == 0) staged_since_marker_.push_back(lane.slot);
  while (!staging_.Push(lane.staged, point)) Seal(*lane.slot);
}

Stretch EventScanner::Scan(RecordReader& reader, ByteRange range) {
  stretch_ = {.begin = range.begin};
  block_offset_ = range.begin;
  stretch_.outcome = reader.Read(
      range, [this](std::string_view record, uint64_t offset) { ScanRecord(record, offset); },
      [this](BufferedRecords records) { return Skim(records); });

  FileAddition& contents = stretch_.contents;
  if (contents.span) contents.span->end = last_wall_time_;
  contents.tags.reserve(seen_.size());
  for (Slot* slot : seen_) contents.tags.push_back(TakeContents(*slot));
  seen_.clear();
  staged_since_marker_.clear();
  staging_.Rewind();
  return std::move(stretch_);
}

void EventScanner::DecodeRecord(std::string_view record, uint64_t offset) {
  if (!DecodeEvent(record, event_)) {
    stretch_.bad_events.Add({1, offset, {}});
    return;
  }
  FileAddition& contents = stretch_.contents;
  if (std::isfinite(event_.wall_time)) {
    if (event_.form == Event::Form::kFileVersion) {
      if (!contents.version_time) contents.version_time = event_.wall_time;
    } else {
      if (!contents.span) contents.span = {event_.wall_time, event_.wall_time};
      last_wall_time_ = event_.wall_time;
    }
  }

  switch (event_.form) {
    case Event::Form::kSummary:
      for (uint32_t index = 0; index < event_.values.size(); ++index) AddValue(record, offset, index);
      break;
    case Event::Form::kSessionStart:
      AddMarker(offset);
      break;
    case Event::Form::kGraph:
      AddItem(VisitSlot(plugins::kGraphTag), plugins::kGraphs, record, offset, 0);
      break;
    case Event::Form::kMetaGraph:
      AddItem(VisitSlot(plugins::kMetaGraphTag), plugins::kGraphs, record, offset, 0);
      break;
    case Event::Form::kRunMetadata:
      AddItem(VisitSlot(event_.run_metadata_tag), plugins::kRunMetadata, record, offset, 0);
      break;
    case Event::Form::kFileVersion:
    case Event::Form::kOther:
      break;
  }
}

void EventScanner::AddValue(std::string_view record, uint64_t offset, uint32_t index) {
  const SummaryValue& value = event_.values[index];
  Slot& slot = VisitSlot(value.tag);
  TagContents& contents = slot.contents;
  if (contents.first_plugin.empty() && !IsLegacyMedia(value)) contents.first_plugin = value.plugin;
  if (!contents.labels && !(value.display_name.empty() && value.description.empty())) {
    contents.labels = ShareOutline<TagLabels>(
        TagLabels{EscapeInvalidUtf8(value.display_name), EscapeInvalidUtf8(value.description)});
  }

  const std::string_view plugin = value.plugin.empty() ? contents.first_plugin : value.plugin;
  const bool is_scalar = plugin == plugins::kScalars;
  if (!is_scalar) AddItem(slot, plugin, record, offset, index);
  if (!is_scalar && !plugin.empty()) return;

  const std::optional<Scalar> scalar = DecodeScalar(value);
  if (scalar) Stage(slot.lane, {event_.step, event_.wall_time, scalar->value});
  if (!is_scalar) return;
  if (scalar) {
    contents.declares_scalars = true;
    slot.lane.frame = &ScalarFrame::kNone;  // Until a record has matched the new layout.
    // Only after a finite time, so that the short path never has to start the file's span.
    if (stretch_.contents.span) slot.lane.layout.Learn(record, event_, scalar->float_bytes, lane_memory_);
  } else {
    stretch_.bad_scalars.Add({1, offset, std::string(value.tag)});
  }
}

void EventScanner::AddItem(Slot& slot, std::string_view plugin, std::string_view record, uint64_t offset,
                           uint32_t index) {
  auto series = std::ranges::find_if(slot.items, [&](const auto& entry) { return entry.first == plugin; });
  if (series == slot.items.end()) series = slot.items.insert(series, {std::string(plugin), {}});
  series->second.push_back(
      {event_.step, event_.wall_time, offset, static_cast<uint32_t>(record.size()), index});
}

void EventScanner::AddMarker(uint64_t offset) {
  for (Slot* slot : staged_since_marker_) {
    Seal(*slot);
    slot->lane.frame = &ScalarFrame::kNone;  // So that its next point passes through Stage.
  }
  staged_since_marker_.clear();
  stretch_.contents.markers.push_back({event_.step, event_.wall_time, offset});
  block_offset_ = offset;
}

void EventScanner::Seal(Slot& slot) {
  if (slot.lane.staged.size() == 0) return;
  PointColumns points;
  PointStaging::Drain(slot.lane.staged, points);
  slot.contents.blocks.emplace_back(points, block_offset_);
}

EventScanner::Slot& EventScanner::VisitSlot(std::string_view logged_tag) {
  Slot* slot = previous_->successor->slot;
  if (slot == nullptr || slot->logged_tag != logged_tag) {
    slot = &FindSlot(logged_tag);
    previous_->successor = &slot->lane;
  }
  previous_ = &slot->lane;
  if (!std::exchange(slot->seen, true)) seen_.push_back(slot);
  return *slot;
}

EventScanner::Slot& EventScanner::FindSlot(std::string_view logged_tag) {
  if (const auto known = slot_of_tag_.find(logged_tag); known != slot_of_tag_.end()) return *known->second;
  slots_.push_back({lanes_.emplace_back(), std::string(logged_tag), tags_.Intern(logged_tag)});
  Slot& slot = slots_.back();
  slot.lane.slot = &slot;
  slot_of_tag_.emplace(slot.logged_tag, &slot);
  return slot;
}

// Forgets the layout, so that a tag's first value in each scan takes the general path and declares itself.
TagContents EventScanner::TakeContents(Slot& slot) {
  Seal(slot);
  slot.contents.tag = slot.tag;
  for (const auto& [plugin, items] : slot.items) {
    slot.contents.items.push_back({plugin, {ShareOutline<ItemChunk>(items.begin(), items.end())}});
  }
  slot.items.clear();
  slot.lane.layout.Forget();
  slot.lane.frame = &ScalarFrame::kNone;
  slot.lane.staged = {};
  slot.seen = false;
  return std::exchange(slot.contents, {});
}

}  // namespace tensorglass
