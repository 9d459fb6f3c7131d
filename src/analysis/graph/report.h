// Everything that is known of where a graph's nodes ran and what they cost. The page and the command line
// both show this. docs/graph.md explains the terms.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "analysis/graph/cost.h"
#include "analysis/graph/outcome.h"

namespace tensorglass {

// From the most certain to the least. The numbers are those of the page's routes.
enum class DeviceSource : uint8_t { kMeasured, kPartition, kLog, kInferred, kRequested, kUnknown };
inline constexpr std::array<std::string_view, 6> kDeviceSourceNames = {"measured", "partition", "log",
                                                                       "inferred", "requested", "unknown"};

using DeviceIndex = int;
inline constexpr DeviceIndex kNoDevice = -1;

struct Placement {
  DeviceIndex device = kNoDevice;
  DeviceSource source = DeviceSource::kUnknown;
  std::optional<bool> honours_request;  // If there is a request, and the device is known.

  bool is_known() const { return source < DeviceSource::kRequested; }
};

struct NodeReport {
  Placement placement;
  std::optional<Status> status;  // If there is a trace.
  Rewrite rewrite = Rewrite::kNone;
  std::string done_by;
  std::string ran_as;               // Where that is not the node's own op.
  std::vector<std::string> shapes;  // As measured.
  Cost cost;
  std::map<DeviceIndex, Cost> shares;  // Nothing, on a device where another op did its work.
};

struct DeviceReport {
  std::string name;
  bool is_used = false;   // Otherwise it is only a request.
  bool is_alias = false;  // A request that some used device answers to.
  uint64_t nodes = 0;
  uint64_t ops_run = 0;
  Cost cost;
  double busy_micros = 0;
};

// An op that ran but is not in the graph.
struct AddedOp {
  std::string op;
  ScopeIndex scope = ScopeTree::kRoot;
  Cost cost;
};

struct TransferRoute {
  std::string tensor;
  DeviceIndex from;
  DeviceIndex to;

  auto operator<=>(const TransferRoute&) const = default;
};

struct Transfer {
  std::optional<double> bytes;
  std::optional<double> micros;
  double count = 0;
};

struct GraphReport {
  std::vector<NodeReport> nodes;
  std::vector<Cost> scopes;
  std::vector<DeviceReport> devices;
  std::map<std::pair<std::string, DeviceIndex>, AddedOp> added_ops;  // By name and device.
  std::map<TransferRoute, Transfer> transfers;
  std::vector<size_t> crossing_edges;
  double step_micros = 0;
  bool is_in_placement_log = false;

  // Adds the device if it is new.
  DeviceIndex DeviceNamed(std::string_view name);
};

}  // namespace tensorglass
