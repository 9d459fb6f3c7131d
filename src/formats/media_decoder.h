// Takes the encoded images and sounds out of a summary value: a Summary.Image or Summary.Audio, which holds
// one, or TensorFlow 2's tensor of strings, which holds any number. A failure is a clause that says why.
#pragma once

#include <vector>

#include "base/result.h"
#include "formats/event.h"
#include "model/summaries.h"

namespace tensorglass {

Result<std::vector<EncodedImage>> DecodeImages(const SummaryValue& value);
Result<std::vector<AudioClip>> DecodeAudio(const SummaryValue& value);

}  // namespace tensorglass
