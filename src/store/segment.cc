#include "store/segment.h"

#include <utility>

#include "base/crc32c.h"
#include "base/per_process.h"

namespace tensorglass {
namespace {

// One at a time, which bounds their memory and does each only once.
struct Recoveries {
  std::mutex mutex;
};

}  // namespace

SegmentBytes::SegmentBytes(size_t size) : memory_(size), charge_(MemoryShare::kScalars, size) {}

Segment::Segment(Bytes bytes, SegmentHome home, uint64_t size, std::unique_ptr<const Origin> origin)
    : size_(size), origin_(std::move(origin)), bytes_(std::move(bytes)), home_(std::move(home)) {}

Segment::~Segment() {
  if (home_.file) home_.file->Release(home_.offset, size_);
}

const char* Segment::Read(const PackedPlace& place, Reading& reading) const {
  if (!Fetch(place, reading)) Recover(place, reading);
  if (!reading.pinned) return reading.buffer.data();
  const std::string_view bytes = reading.pinned->view();
  if (bytes.size() != size_)
    throw PointsLost("The index disagrees with its log. Run `tensorglass cache clear`.");
  // A wrong index can have right checksums, so there must be room to unpack the longest block.
  if (bytes.size() - place.offset >= kMostBlockBytes) return bytes.data() + place.offset;
  bytes.copy(reading.buffer.data(), place.length, place.offset);
  return reading.buffer.data();
}

bool Segment::Fetch(const PackedPlace& place, Reading& reading) const {
  std::unique_lock lock(mutex_);
  reading.pinned = bytes_;
  if (reading.pinned) return true;
  const SegmentHome home = home_;
  lock.unlock();
  return home.file && home.file->Read(home.offset + place.offset, {reading.buffer.data(), place.length}) &&
         Crc32c({reading.buffer.data(), place.length}) == place.checksum;
}

void Segment::Recover(const PackedPlace& place, Reading& reading) const {
  const std::scoped_lock recovering(OfThisProcess<Recoveries>().mutex);
  if (Fetch(place, reading)) return;
  reading.pinned = origin_->Rebuild();

  // The file's lock comes before a segment's, so this one is not held while mending.
  std::unique_lock lock(mutex_);
  const SegmentHome home = home_;
  lock.unlock();
  const bool is_homeless = home.file && !home.file->Mend(home.offset, reading.pinned->view());
  lock.lock();
  bytes_ = reading.pinned;
  if (is_homeless) home_ = {};
  lock.unlock();
  origin_->OnRebuilt(shared_from_this());
}

Segment::Bytes Segment::bytes() const {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

bool Segment::has_home() const {
  const std::scoped_lock lock(mutex_);
  return home_.file != nullptr;
}

void Segment::SetHome(SegmentHome home) const {
  const std::scoped_lock lock(mutex_);
  home_ = std::move(home);
}

void Segment::Drop() const {
  Bytes freed_after_unlocking;
  const std::scoped_lock lock(mutex_);
  if (home_.file) freed_after_unlocking.swap(bytes_);
}

}  // namespace tensorglass
