// The dumps of TensorFlow's own debuggers.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/result.h"
#include "model/dump.h"

namespace tensorglass {

// `earlier` is what an earlier call gave for this folder, or null. It spares reading again what has not
// changed. Damage to a part is a finding; a failure means that nothing can be read.
Result<std::shared_ptr<const Dump>> OpenTfdbgV1(const std::string& folder, const Dump* earlier);
Result<std::shared_ptr<const Dump>> OpenTfdbgV2(const std::string& folder, const Dump* earlier);

// Changes when the dump does. Cheap enough to ask every second.
uint64_t StampOfTfdbgV1(const std::string& folder);
uint64_t StampOfTfdbgV2(const std::string& folder);

}  // namespace tensorglass
