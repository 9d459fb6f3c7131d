// TensorFlow's GraphDef, also as PyTorch's add_graph writes it, and the messages that wrap one. The body of
// each called function is copied under the node that calls it; functions that nothing calls are left out.
#pragma once

#include <string_view>

#include "base/result.h"
#include "model/graph.h"

namespace tensorglass {

Result<Graph> DecodeGraphDef(std::string_view message);
Result<Graph> DecodeMetaGraphDef(std::string_view message);

// Its first meta graph.
Result<Graph> DecodeSavedModel(std::string_view message);

}  // namespace tensorglass
