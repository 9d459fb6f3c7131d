// The graphs in the RunMetadata of a tf.function trace.
#pragma once

#include <string_view>

#include "base/result.h"
#include "model/graph.h"

namespace tensorglass {

// A trace holds every function that ran while it was on. Each counts once, and eager ops, which TensorFlow
// runs as functions too, count only if there is nothing else.
Result<size_t> CountTracedFunctions(std::string_view run_metadata);

Result<Graph> DecodeTracedFunction(std::string_view run_metadata, size_t index);

}  // namespace tensorglass
