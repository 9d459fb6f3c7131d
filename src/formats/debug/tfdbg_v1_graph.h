#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/text.h"

namespace tensorglass::tfdbg::v1 {

struct Output {
  uint32_t node = 0;
  int slot = 0;

  auto operator<=>(const Output&) const = default;
};

// The partition graphs of one run, joined where one device sends to another.
class RunGraph {
 public:
  explicit RunGraph(size_t devices) : ids_(devices) {}

  // A node replaces an earlier one of its name and device. A failure is a clause.
  Result<void> AddPartition(uint32_t device, std::string_view graph_def);

  // A node that no partition holds has no type and no inputs.
  uint32_t NodeOf(uint32_t device, const std::string& name);

  const std::string& TypeOf(uint32_t node) const { return nodes_[node].type; }

  // For each data input, the outputs that it may come from: several only for a Merge.
  std::vector<std::vector<Output>> InputsOf(uint32_t node) const;
  // The outputs whose value this one may be.
  std::vector<Output> PassedOnBy(Output output) const;
  // As the user knows it: without the copies and transfers that the runtime put in.
  std::string NameOf(Output output) const;

 private:
  struct Node {
    std::string name;
    std::string type;
    std::vector<Output> inputs;
    std::string channel;  // Of a node that receives.
  };

  void AddNode(uint32_t device, std::string_view message);

  std::vector<StringMap<uint32_t>> ids_;  // For each device.
  std::vector<Node> nodes_;
  StringMap<Output> sent_;  // By channel.
};

}  // namespace tensorglass::tfdbg::v1
