// The graph routes, for a graph that is a step of a dump. Its id is "step:INDEX:DUMP". They also take
// `tensor`, `allow` and `allow_negative_infinity`, which decide the path, and which part of a huge step is
// drawn.
#pragma once

#include <memory>
#include <optional>

#include <nlohmann/json_fwd.hpp>

#include "analysis/debug/root_cause.h"
#include "analysis/graph/step_graph.h"
#include "server/http.h"
#include "server/site.h"

namespace tensorglass::graph_routes {

struct RequestedStep {
  std::shared_ptr<const StepGraph> step;
  std::shared_ptr<const debug::Verdict> verdict;
  std::optional<TensorId> tensor;
};

// Empty if the graph is of another kind. Throws HttpError.
std::optional<RequestedStep> OpenRequestedStep(const Site& site, const Request& request);

nlohmann::json DescribeStructure(const StepGraph& step);
nlohmann::json DescribeHealth(const RequestedStep& requested);

}  // namespace tensorglass::graph_routes
