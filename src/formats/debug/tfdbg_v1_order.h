// Puts the tensors of one call of Session.run in order, and finds which of them each one took.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "formats/debug/tfdbg_v1_graph.h"
#include "formats/debug/tfdbg_v1_series.h"

namespace tensorglass::tfdbg::v1 {

struct WatchedOutput {
  Output output;
  Series series;
};

struct OrderedTensor {
  size_t watched = 0;
  size_t execution = 0;
  // One for each of the graph's inputs of its node: the position of an earlier tensor, if it was dumped.
  std::vector<std::optional<size_t>> inputs;
};

// By time, except that an input always comes before what takes it. A tensor is stamped when its debug op
// runs, and nothing waits for that.
std::vector<OrderedTensor> PutInOrder(const std::vector<WatchedOutput>& watched, const RunGraph& graph);

}  // namespace tensorglass::tfdbg::v1
