// A Keras 2 or Keras 3 model's JSON, as one node a layer, named MODEL/LAYER with its class as its op. A
// nested model is a scope. A subclassed model, whose JSON lists no layers, is a single node.
#pragma once

#include <string_view>

#include "base/result.h"
#include "model/graph.h"

namespace tensorglass {

Result<Graph> DecodeKerasModel(std::string_view text);

}  // namespace tensorglass
