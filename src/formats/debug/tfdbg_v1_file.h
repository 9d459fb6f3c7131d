// The files of a tfdbg v1 dump. Each is one Event, with no framing and no checksum. A failure is a clause.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/result.h"
#include "formats/debug/tfdbg_v1_listing.h"
#include "model/dump.h"

namespace tensorglass::tfdbg::v1 {

struct Chunk {
  uint64_t index = 0;
  uint64_t count = 1;
  Flaws flaws = flaws::kNotMeasured;  // Measured only if it is the whole tensor.
};
Result<Chunk> ReadChunk(const std::string& path, DebugOp op);

// What one debug op wrote of one tensor. The files are its chunks, below `folder`.
struct Watch {
  DebugOp op = DebugOp::kIdentity;
  std::vector<std::string> files;
};
Result<Flaws> ReadFlaws(const std::string& folder, const Watch& watch);
Result<TensorFacts> ReadFacts(const std::string& folder, const Watch& watch);
// The inner failure says why a sound dump holds no numbers.
Result<Result<DenseTensor>> ReadValue(const std::string& folder, const Watch& watch);

// A GraphDef.
Result<std::string> ReadPartition(const std::string& path);

// Such as "loss/total:0, update".
Result<std::string> ReadFetches(const std::string& path);

}  // namespace tensorglass::tfdbg::v1
