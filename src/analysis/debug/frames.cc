#include "analysis/debug/frames.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/text.h"

namespace tensorglass::debug {
namespace {

constexpr std::array<std::string_view, 14> kFrameworks = {
    "absl",  "flax",       "IPython",         "ipykernel", "jax",         "keras",    "numpy",
    "optax", "tensorflow", "tensorflow_core", "torch",     "tensorglass", "tf_keras", "tensorflow_estimator"};

// The name of the installed package that holds the file, or empty.
std::string_view PackageOf(std::string_view file) {
  constexpr std::string_view kMark = "-packages/";
  const size_t mark = file.rfind(kMark);
  if (mark == std::string_view::npos) return {};
  const std::string_view before = file.substr(0, mark);
  if (!before.ends_with("site") && !before.ends_with("dist")) return {};
  file.remove_prefix(mark + kMark.size());
  return TakeUntil(file, '/');
}

bool IsGenerated(std::string_view file) {
  return file.starts_with("<frozen") || file.starts_with("<eval_with_key") ||
         file.find("__autograph_generated_file") != std::string_view::npos;
}

}  // namespace

bool IsUsersFile(std::string_view file) {
  return PackageOf(file).empty() && !IsGenerated(file) && file.find("/lib/python3") == std::string_view::npos;
}

std::optional<StackFrame> FindUsersFrame(std::span<const StackFrame> stack) {
  for (const StackFrame& frame : std::views::reverse(stack)) {
    if (IsUsersFile(frame.file)) return frame;
  }
  for (const StackFrame& frame : std::views::reverse(stack)) {
    const std::string_view package = PackageOf(frame.file);
    if (!package.empty() && std::ranges::count(kFrameworks, package) == 0) return frame;
  }
  return std::nullopt;
}

}  // namespace tensorglass::debug
