// Joins a file set's stack frames with its source files. A frame that is missing from either is left out.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/debug/tfdbg_v2_files.h"

namespace tensorglass::tfdbg::v2 {

std::vector<StackFrame> ResolveStack(const FileSet& set, std::span<const FrameId> stack);

// Eager ops have no scopes, and an optimiser's ops are mostly plain arithmetic, so the stack is asked too.
Pass PassAt(const FileSet& set, std::span<const FrameId> stack, std::string_view name, std::string_view type);

// Such as "eager/train.py@42/Log", after the innermost line outside any installed package.
std::string NameEagerOp(const FileSet& set, std::span<const FrameId> stack, std::string_view type);

}  // namespace tensorglass::tfdbg::v2
