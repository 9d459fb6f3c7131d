#include "server/graph_steps.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analysis/graph/step_health.h"
#include "base/text.h"
#include "server/debug_routes.h"
#include "server/graph_columns.h"

namespace tensorglass::graph_routes {
namespace {

using nlohmann::json;

constexpr std::string_view kStepPrefix = "step:";

std::optional<TensorId> RequestedTensor(const Request& request) {
  const std::optional<std::string> text = request.Parameter("tensor");
  if (!text) return std::nullopt;
  const std::optional<TensorId> tensor = ParseNumber<TensorId>(*text);
  if (!tensor) throw HttpError::InvalidArgument("tensor must be a tensor's id");
  return tensor;
}

json DescribeOrigin(const StepGraph& step, TensorId origin) {
  const DumpIndex& index = step.dump->index();
  const DumpedTensor& tensor = index.tensors[origin];
  return {{"tensor", origin},
          {"name", index.ops[tensor.op].name},
          {"flaws", tensor.flaws},
          {"step_index", debug::StepOf(index, origin)},
          {"is_drawn", step.range.Holds(origin)}};
}

}  // namespace

std::optional<RequestedStep> OpenRequestedStep(const Site& site, const Request& request) {
  const std::string id = request.RequiredParameter("graph");
  if (!id.starts_with(kStepPrefix)) return std::nullopt;
  const size_t colon = id.find(':', kStepPrefix.size());
  const std::optional<size_t> step_index =
      ParseNumber<size_t>(std::string_view(id).substr(kStepPrefix.size(), colon - kStepPrefix.size()));
  if (colon == std::string::npos || !step_index)
    throw HttpError::InvalidArgument("a step's graph is named step:INDEX:DUMP");

  Request for_dump{.query = request.query};
  for_dump.query.erase("dump");
  for_dump.query.emplace("dump", id.substr(colon + 1));
  const debug::OpenedDump opened = debug_routes::OpenRequestedDump(site, for_dump);
  const DumpIndex& index = opened.dump->index();
  if (*step_index >= index.steps.size()) {
    throw HttpError::NotFound(
        fmt::format("the step at index {}. The dump has {} so far.", *step_index, index.steps.size()));
  }

  const DumpedStep& step = index.steps[*step_index];
  const std::optional<TensorId> tensor = RequestedTensor(request);
  const TensorId around = tensor ? *tensor : FindFirstAtFault(step, *opened.verdict).value_or(step.begin);
  const TensorRange range = ChooseDrawnRange(index, step, around);
  return RequestedStep{site.graphs.LoadStep(opened.dump, *step_index, range), opened.verdict, tensor};
}

json DescribeStructure(const StepGraph& step) {
  const DumpIndex& index = step.dump->index();
  // Nothing is set aside: a bad value may take its way through the optimiser as well as through the model.
  json reply = StructureColumns(*step.graph, std::vector<Role>(step.graph->size(), Role::kModel));
  reply["dialect"] = "recorded";
  reply["version"] = step.Version();
  reply["traces"] = json::array();
  reply["nodes"]["runs"] = step.runs;
  std::vector<Flaws> node_flaws(step.graph->size());
  step.ForEachTensor([&](TensorId tensor, NodeIndex node) {
    if (IsBad(index.tensors[tensor].flaws)) node_flaws[node] |= index.tensors[tensor].flaws;
  });
  reply["nodes"]["flaws"] = node_flaws;
  return reply;
}

json DescribeHealth(const RequestedStep& requested) {
  const StepGraph& step = *requested.step;
  const StepHealth health = AssessStep(step, *requested.verdict, requested.tensor);
  json::array_t soundness;
  json::array_t tensors;
  for (const NodeHealth& node : health.nodes) {
    soundness.emplace_back(node.soundness);
    tensors.emplace_back(node.tensor ? int64_t{*node.tensor} : -1);
  }
  const Allowance& allowance = requested.verdict->allowance;
  return {{"version", step.Version()},
          {"step",
           {{"index", step.step_index},
            {"count", step.dump->index().steps.size()},
            {"number", step.step().number},
            {"label", step.step().label},
            {"first_tensor", step.step().begin},
            {"tensors", step.step().end - step.step().begin},
            {"tensors_drawn", step.range.size()}}},
          {"allowance", {{"ops", allowance.ops}, {"negative_infinity", allowance.negative_infinity}}},
          {"nodes", {{"soundness", std::move(soundness)}, {"tensor", std::move(tensors)}}},
          {"focus", health.focus == kNoNode ? json() : json(health.focus)},
          {"origin", health.origin ? DescribeOrigin(step, *health.origin) : json()},
          {"path", {{"nodes", health.path_nodes}, {"edges", health.path_edges}}}};
}

}  // namespace tensorglass::graph_routes
