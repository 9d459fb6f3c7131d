// The contents of the channel's files, which docs/live.md describes. Each may be torn or malformed: decoding
// then fails with a clause that says why.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "live/debug_messages.h"
#include "live/tile.h"
#include "storage/process.h"

namespace tensorglass::live {

inline constexpr size_t kMostViews = 64;
inline constexpr size_t kMostViewers = 16;
inline constexpr double kHighestRate = 30;

struct WorkerState {
  std::string session;  // New with each start.
  uint64_t beat = 0;    // Grows with each write.
  bool is_finished = false;
  std::optional<int64_t> step;
  uint64_t catalog_revision = 0;
  uint64_t viewers = 0;  // Whose requests it has taken.
  ProcessIdentity process;
  uint64_t folder_inode = 0;  // Tells the trainer's folder from a copy of it.
  std::optional<DebugStatus> debug;
};

struct ViewerRequest {
  uint64_t lease = 0;  // Changes with each renewal.
  double frames_per_second = 0;
  std::vector<View> views;
};

struct FrameHeading {
  std::string id;
  std::string session;
  int64_t step = 0;
  double frames_per_second = 0;
};

std::string EncodeState(const WorkerState& state);
Result<WorkerState> DecodeState(std::string_view text);

std::string EncodeCatalog(std::span<const TensorInfo> tensors);
Result<std::vector<TensorInfo>> DecodeCatalog(std::string_view text);

std::string EncodeRequest(const ViewerRequest& request);
Result<ViewerRequest> DecodeRequest(std::string_view text);
// As the page sends it: with no version or lease, among other keys.
Result<ViewerRequest> DecodeViews(std::string_view text);

// A JSON array, with each tensor's layout.
std::string DescribeTensors(std::span<const TensorInfo> tensors);

}  // namespace tensorglass::live
