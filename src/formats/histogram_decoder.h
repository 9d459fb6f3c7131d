// Decodes a HistogramProto, or TensorFlow 2's tensor with a row of left edge, right edge and count a bucket.
#pragma once

#include "base/result.h"
#include "formats/event.h"
#include "model/summaries.h"

namespace tensorglass {

// The buckets are those that were logged, never merged or spread. A HistogramProto's empty outer buckets are
// dropped, and its outer edges drawn in to the least and greatest value. A failure is a clause that says why.
Result<Histogram> DecodeHistogram(const SummaryValue& value);

}  // namespace tensorglass
