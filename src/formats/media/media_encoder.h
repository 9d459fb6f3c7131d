// Encodes pictures and sound as the files that a browser plays.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/result.h"

namespace tensorglass {

// `pixels` is [height, width, channels], with 1 to 4 channels.
Result<std::string> EncodePng(std::span<const uint8_t> pixels, int height, int width, int channels);

// `frames` is [n, height, width, 3]. The animation loops. Past 256 colours, similar ones are merged.
Result<std::string> EncodeGif(std::span<const uint8_t> frames, int height, int width,
                              double frames_per_second);

// `samples` is [n, channels], and is clipped to [-1, 1]. NaN is silence.
std::string EncodeWav(std::span<const double> samples, int channels, int sample_rate);

}  // namespace tensorglass
