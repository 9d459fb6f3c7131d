#pragma once

#include "analysis/graph/indexed_graph.h"

namespace tensorglass {

// Whether a trace of `earlier` also describes `later`. A restart, or another worker, logs the same model with
// other plumbing and other tasks in its requests; an edited script does not.
bool HoldsSameModel(const IndexedGraph& earlier, const IndexedGraph& later);

}  // namespace tensorglass
