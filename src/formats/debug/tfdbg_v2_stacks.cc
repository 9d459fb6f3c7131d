#include "formats/debug/tfdbg_v2_stacks.h"

#include <ranges>

#include <fmt/format.h>

#include "formats/debug/tfdbg_ops.h"

namespace tensorglass::tfdbg::v2 {
namespace {

struct FoundFrame {
  const StackFrames::Frame* frame;
  std::string_view file;
};

std::vector<FoundFrame> FindFrames(const FileSet& set, std::span<const FrameId> stack) {
  const auto& frames = set.frames->contents.frames;
  const auto& files = set.sources->contents.files;
  // Files are known by their positions, which mean nothing after a lost record.
  const uint64_t trusted_end = set.sources->progress.FirstLoss().value_or(UINT64_MAX);
  std::vector<FoundFrame> found;
  for (const FrameId id : stack) {
    const auto frame = frames.find(id);
    if (frame == frames.end() || frame->second.file >= files.size()) continue;
    const SourceFiles::File& file = files[frame->second.file];
    if (file.offset < trusted_end) found.push_back({&frame->second, file.path});
  }
  return found;
}

}  // namespace

std::vector<StackFrame> ResolveStack(const FileSet& set, std::span<const FrameId> stack) {
  std::vector<StackFrame> resolved;
  for (const auto& [frame, file] : FindFrames(set, stack))
    resolved.push_back({std::string(file), frame->line, frame->function});
  return resolved;
}

Pass PassAt(const FileSet& set, std::span<const FrameId> stack, std::string_view name,
            std::string_view type) {
  const Pass named = PassOf(name, type);
  if (named == Pass::kBackward) return named;
  for (const auto& [frame, file] : FindFrames(set, stack)) {
    if (file.ends_with("/imperative_grad.py") || file.ends_with("/gradients_util.py")) return Pass::kBackward;
    if (frame->function.ends_with("apply_gradients") && named != Pass::kInput) return Pass::kUpdate;
  }
  return named;
}

std::string NameEagerOp(const FileSet& set, std::span<const FrameId> stack, std::string_view type) {
  const std::vector<FoundFrame> found = FindFrames(set, stack);
  for (const auto& [frame, file] : std::views::reverse(found)) {
    if (file.find("-packages/") != std::string_view::npos ||
        file.find("/lib/python3") != std::string_view::npos)
      continue;
    return fmt::format("eager/{}@{}/{}", file.substr(file.rfind('/') + 1), frame->line, type);
  }
  return fmt::format("eager/{}", type);
}

}  // namespace tensorglass::tfdbg::v2
