// The packed bytes of many blocks, which can leave memory together.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string_view>

#include "base/bulk_memory.h"
#include "base/memory_budget.h"
#include "store/bit_packing.h"
#include "store/block.h"

namespace tensorglass {

inline constexpr size_t kMostBlockBytes = 1 + 3 * MostPackedBytes(kBlockCapacity) + kPackingSlack;

// Memory that counts against the scalars' share.
class SegmentBytes {
 public:
  explicit SegmentBytes(size_t size);

  char* data() { return memory_.data(); }
  std::string_view view() const { return {memory_.data(), memory_.size()}; }

 private:
  BulkMemory memory_;
  MemoryCharge charge_;
};

// A file that holds copies of segments. Nothing that comes from it is believed before it is checked.
class ColdFile {
 public:
  virtual ~ColdFile() = default;

  virtual bool Read(uint64_t offset, std::span<char> out) = 0;
  // Writes a segment over its damaged copy. False if its place is gone.
  virtual bool Mend(uint64_t offset, std::string_view bytes) = 0;
  // Says that a segment no longer needs its copy.
  virtual void Release(uint64_t /*offset*/, uint64_t /*size*/) {}
};

struct SegmentHome {
  std::shared_ptr<ColdFile> file;
  uint64_t offset = 0;
};

// Thrown when a block is in neither the index nor the log.
class PointsLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Its bytes never change. They are in memory, at its home, or both; if the home fails, they are made again
// from the log. Thread-safe, and `const` since where the bytes are is no part of its value.
class Segment : public std::enable_shared_from_this<Segment> {
 public:
  using Bytes = std::shared_ptr<const SegmentBytes>;

  class Origin {
   public:
    virtual ~Origin() = default;

    // The very same bytes, or throws PointsLost.
    virtual Bytes Rebuild() const = 0;
    // The segment is in memory again.
    virtual void OnRebuilt(const std::shared_ptr<const Segment>& segment) const = 0;
  };

  // What keeps the result of a Read valid.
  struct Reading {
    Bytes pinned;
    std::array<char, kMostBlockBytes> buffer;
  };

  // One of `bytes` and `home` may be empty.
  Segment(Bytes bytes, SegmentHome home, uint64_t size, std::unique_ptr<const Origin> origin);
  ~Segment();

  const char* Read(const PackedPlace& place, Reading& reading) const;

  uint64_t size() const { return size_; }
  // Null if they are not in memory.
  Bytes bytes() const;
  bool has_home() const;
  void SetHome(SegmentHome home) const;
  // Frees the bytes, if it has a home.
  void Drop() const;

 private:
  void Recover(const PackedPlace& place, Reading& reading) const;
  // False if the block can be had neither from memory nor from the home.
  bool Fetch(const PackedPlace& place, Reading& reading) const;

  const uint64_t size_;
  const std::unique_ptr<const Origin> origin_;
  mutable std::mutex mutex_;
  mutable Bytes bytes_;
  mutable SegmentHome home_;
};

}  // namespace tensorglass
