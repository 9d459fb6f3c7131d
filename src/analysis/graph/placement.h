#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "analysis/graph/indexed_graph.h"
#include "analysis/graph/report.h"
#include "formats/placement_log.h"
#include "model/device_name.h"

namespace tensorglass {

// Works out each node's device, from evidence that is offered in any order. Stronger evidence wins; of equal
// evidence, the first.
class Placer {
 public:
  Placer(const IndexedGraph& graph, GraphReport& report) : graph_(graph), report_(report) {}

  void OfferStep(const MatchedStep& step, const std::vector<Outcome>& outcomes);
  void OfferLog(std::span<const LoggedPlacement> log);

  // Fills the gaps from colocation and then from requests, and finds the edges that cross devices.
  void Finish();

 private:
  void Offer(NodeIndex node, std::string_view device, DeviceSource source);
  bool Honours(const DeviceName& request, const DeviceName& actual) const;
  void InferFromColocation();
  void ListRequests();
  void FindCrossingEdges();

  const IndexedGraph& graph_;
  GraphReport& report_;
  std::vector<DeviceName> devices_of_step_;             // Of the step that is being offered.
  std::vector<std::vector<DeviceIndex>> step_devices_;  // Of each step that was.
};

}  // namespace tensorglass
