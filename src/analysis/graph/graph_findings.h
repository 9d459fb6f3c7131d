// The words of the findings about graphs.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "analysis/graph/checks.h"
#include "analysis/graph/graph_source.h"
#include "analysis/graph/trace_index.h"
#include "base/finding.h"

namespace tensorglass::graph_findings {

using Names = std::span<const std::string_view>;

Finding BadGraph(const GraphSource& source, std::string_view reason);
Finding BadTraces(const GraphSource& source, std::span<const TraceSource> damaged);
Finding TracesOfEarlierGraph(const GraphSource& source, std::span<const TraceSource> traces);
Finding PlacementLogUnused(const std::string& path);
Finding CutShort(const GraphSource& source);
Finding SummariesNeverWritten(const GraphSource& source, Names summary_ops);
Finding TableNotInitialized(const GraphSource& source, const TableUse& tables);
Finding TableNeedsInitializer(const GraphSource& source, const TableUse& tables);
// `unrecorded` is what the last of the traces lacks.
Finding TraceIncomplete(const GraphSource& source, Names tags, Names unrecorded);
Finding DeviceNotUsed(const GraphSource& source, std::string_view device, Names asking, Names used_instead);
Finding NoTrace(const GraphSource& first, size_t other_runs);

}  // namespace tensorglass::graph_findings
