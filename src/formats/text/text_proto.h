// Turns protobuf text into the wire format, for the messages that hold graphs. This folder is a library of
// its own, so that what does not read text need not link libprotobuf.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace tensorglass {

enum class GraphMessage { kGraphDef, kMetaGraphDef, kSavedModel };

// Fields that we do not read are dropped. A failure names the line.
Result<std::string> TextProtoToWire(std::string_view text, GraphMessage message);

}  // namespace tensorglass
