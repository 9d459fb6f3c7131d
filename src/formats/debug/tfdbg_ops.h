// What the names and types of TensorFlow's ops tell.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "model/dump.h"

namespace tensorglass::tfdbg {

Pass PassOf(std::string_view name, std::string_view type);

// Whether its output is its first input.
bool PassesOnFirstInput(std::string_view type);
// Whether its output is whichever input arrived.
bool PassesOnAnyInput(std::string_view type);

// The dumped outputs that `outputs` stand for. `passed_on(output)` lists those whose value one may carry.
template <class Output, class IsDumped, class PassedOn>
std::vector<Output> LookThrough(std::vector<Output> outputs, const IsDumped& is_dumped,
                                const PassedOn& passed_on) {
  constexpr size_t kMostVisited = 256;  // Keeps the whole linear, whatever the graph.
  std::vector<Output> dumped;
  for (size_t i = 0; i < outputs.size() && i < kMostVisited; ++i) {
    if (is_dumped(outputs[i])) {
      dumped.push_back(outputs[i]);
      continue;
    }
    for (const Output& source : passed_on(outputs[i])) {
      if (outputs.size() < kMostVisited && std::ranges::find(outputs, source) == outputs.end())
        outputs.push_back(source);
    }
  }
  return dumped;
}

}  // namespace tensorglass::tfdbg
