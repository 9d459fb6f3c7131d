// A file that holds a graph and nothing else: a GraphDef, MetaGraphDef or SavedModel, binary or text, or a
// Keras model's JSON. The kind is told from the content, never from the name.
#pragma once

#include <cstddef>
#include <string_view>

#include "base/result.h"
#include "model/graph.h"

namespace tensorglass {

// A failure is a clause that says why it is no graph.
Result<Graph> DecodeGraphFile(std::string_view bytes);

inline constexpr size_t kGraphFileHeadSize = 4096;

// Whether a file's first bytes are like a TensorFlow graph's. It tells one from the other protobuf files that
// lie beside logs, without reading them whole.
bool StartsLikeGraph(std::string_view head);

}  // namespace tensorglass
