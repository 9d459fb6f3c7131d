// Reads one real number out of a summary value: a simple value, or a TensorProto of any rank that holds one
// element, in its raw content or in a typed list, packed or not.
#pragma once

#include <optional>
#include <string_view>

#include "formats/event.h"

namespace tensorglass {

struct Scalar {
  double value = 0;
  // Where the value lies in the record if it is a plain float (4 bytes) or double (8 bytes), else empty.
  std::string_view float_bytes;
};

std::optional<Scalar> DecodeScalar(const SummaryValue& value);

}  // namespace tensorglass
