#pragma once

#include <cstdint>
#include <vector>

#include "live/publisher.h"
#include "tensorglass/summaries.h"

namespace tensorglass {

// SummaryWriter::Publish, for a trainer that has a publisher of its own.
void PublishArrays(live::Publisher& publisher, const std::vector<LiveArray>& arrays, int64_t step);

}  // namespace tensorglass
