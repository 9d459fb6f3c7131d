#include <algorithm>
#include <cmath>
#include <limits>

#include "base/bytes.h"
#include "formats/media/media_encoder.h"

namespace tensorglass {

std::string EncodeWav(std::span<const double> samples, int channels, int sample_rate) {
  constexpr uint16_t kPcm = 1;
  constexpr uint32_t kFormatSize = 16;
  constexpr uint32_t kHeaderAfterSize = 36;
  const auto data_size = static_cast<uint32_t>(samples.size() * sizeof(int16_t));
  const auto frame_size = static_cast<uint16_t>(channels * sizeof(int16_t));

  std::string file = "RIFF";
  AppendBytes(file, kHeaderAfterSize + data_size);
  file += "WAVEfmt ";
  AppendBytes(file, kFormatSize);
  AppendBytes(file, kPcm);
  AppendBytes(file, static_cast<uint16_t>(channels));
  AppendBytes(file, static_cast<uint32_t>(sample_rate));
  AppendBytes(file, static_cast<uint32_t>(sample_rate) * frame_size);
  AppendBytes(file, frame_size);
  AppendBytes(file, uint16_t{16});
  file += "data";
  AppendBytes(file, data_size);
  for (const double sample : samples) {
    const double level = std::isnan(sample) ? 0 : std::clamp(sample, -1.0, 1.0);
    AppendBytes(file, static_cast<int16_t>(level * std::numeric_limits<int16_t>::max()));
  }
  return file;
}

}  // namespace tensorglass
