#include "analysis/graph/same_model.h"

#include <algorithm>

#include "analysis/graph/roles.h"
#include "model/device_name.h"

namespace tensorglass {
namespace {

bool AskForSameDevice(const Node& first, const Node& second) {
  const DeviceName a = DeviceName::Parse(first.device);
  const DeviceName b = DeviceName::Parse(second.device);
  return a.type == b.type && a.index == b.index;
}

bool AreAlike(const Node& first, const Node& second) {
  const bool shapes_agree = first.output_shapes.empty() || second.output_shapes.empty() ||
                            first.output_shapes == second.output_shapes;
  return first.op == second.op && shapes_agree && AskForSameDevice(first, second) &&
         std::ranges::equal(first.inputs, second.inputs, {}, &NodeInput::node, &NodeInput::node);
}

}  // namespace

bool HoldsSameModel(const IndexedGraph& earlier, const IndexedGraph& later) {
  const std::vector<Role> roles = FindRoles(earlier);
  for (NodeIndex node = 0; node < earlier.size(); ++node) {
    if (roles[node] != Role::kModel || earlier[node].op == "NoOp") continue;
    const NodeIndex same = later.Find(earlier[node].name);
    if (same == kNoNode || !AreAlike(earlier[node], later[same])) return false;
  }
  return true;
}

}  // namespace tensorglass
