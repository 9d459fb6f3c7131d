#pragma once

#include <cstdint>

#include "formats/record_reader.h"

namespace tensorglass {

// About how many tags a step has. It reads `range`, which begins where a record is expected, until the tags
// repeat or are at least `enough`. Far cheaper than a scan, since it makes nothing for a tag.
uint64_t CountTagsOfStep(const ByteSource& source, ByteRange range, uint64_t enough);

}  // namespace tensorglass
