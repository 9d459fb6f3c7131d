#include <png.h>

#include <array>

#include "formats/media/media_encoder.h"

namespace tensorglass {

Result<std::string> EncodePng(std::span<const uint8_t> pixels, int height, int width, int channels) {
  constexpr std::array<png_uint_32, 4> kFormats = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                                   PNG_FORMAT_RGBA};
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = height;
  image.format = kFormats.at(channels - 1);
  image.flags = PNG_IMAGE_FLAG_FAST;  // Training waits for this.

  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, pixels.data(), 0, nullptr) == 0)
    return Failure(image.message);
  file.resize(size);
  return file;
}

}  // namespace tensorglass
