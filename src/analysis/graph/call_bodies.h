#pragma once

#include "analysis/graph/indexed_graph.h"
#include "model/step_trace.h"

namespace tensorglass {

// A call that is not inlined records its body's ops under their bare names, and its own time includes theirs.
// This gives those records the names of the body's nodes, and leaves the call the rest of the time.
StepTrace AttributeCallBodies(const IndexedGraph& graph, StepTrace trace);

}  // namespace tensorglass
