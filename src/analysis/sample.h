#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "store/block.h"

namespace tensorglass {

// At most `limit` (at least 1) of the points, in order, and all of them if they fit. In order of priority:
// the last, the first, and from each of equal stretches its finite extremes and one value that is not finite.
std::vector<Point> SamplePoints(std::span<const Block* const> blocks, uint64_t limit);

}  // namespace tensorglass
