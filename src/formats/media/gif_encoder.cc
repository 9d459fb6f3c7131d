#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/media/media_encoder.h"
#include "formats/media/palette.h"

namespace tensorglass {
namespace {

int AppendToString(GifFileType* gif, const GifByteType* bytes, int count) {
  static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(bytes), count);
  return count;
}

bool PutScreen(GifFileType* gif, const std::vector<Rgb>& palette, int height, int width) {
  std::array<GifColorType, 256> colors = {};
  std::ranges::transform(palette, colors.begin(),
                         [](const Rgb& color) { return GifColorType{color[0], color[1], color[2]}; });
  const ColorMapObject map{colors.size(), 8, false, colors.data()};
  constexpr std::string_view kLoopingApplication = "NETSCAPE2.0";
  constexpr std::array<GifByteType, 3> kLoopForEver = {1, 0, 0};
  EGifSetGifVersion(gif, true);
  return EGifPutScreenDesc(gif, width, height, 8, 0, &map) == GIF_OK &&
         EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE) == GIF_OK &&
         EGifPutExtensionBlock(gif, kLoopingApplication.size(), kLoopingApplication.data()) == GIF_OK &&
         EGifPutExtensionBlock(gif, kLoopForEver.size(), kLoopForEver.data()) == GIF_OK &&
         EGifPutExtensionTrailer(gif) == GIF_OK;
}

bool PutFrame(GifFileType* gif, uint8_t* indices, int height, int width, int centiseconds) {
  const GraphicsControlBlock control{DISPOSE_DO_NOT, false, centiseconds, NO_TRANSPARENT_COLOR};
  std::array<GifByteType, 4> extension = {};
  EGifGCBToExtension(&control, extension.data());
  return EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()) == GIF_OK &&
         EGifPutImageDesc(gif, 0, 0, width, height, false, nullptr) == GIF_OK &&
         EGifPutLine(gif, indices, height * width) == GIF_OK;
}

}  // namespace

Result<std::string> EncodeGif(std::span<const uint8_t> frames, int height, int width,
                              double frames_per_second) {
  constexpr int kMost = 65535;
  if (height > kMost || width > kMost) return Failure("a GIF is at most 65,535 pixels a side");
  // Browsers show a frame of under two centiseconds for ten.
  const auto centiseconds =
      static_cast<int>(std::clamp<double>(std::round(100 / frames_per_second), 2, kMost));
  IndexedPixels pixels = ReduceColors(frames);

  std::string file;
  int error = 0;
  GifFileType* gif = EGifOpen(&file, AppendToString, &error);
  if (gif == nullptr) return Failure(GifErrorString(error));
  bool is_sound = PutScreen(gif, pixels.palette, height, width);
  for (size_t at = 0; is_sound && at < pixels.indices.size(); at += static_cast<size_t>(height) * width)
    is_sound = PutFrame(gif, &pixels.indices[at], height, width, centiseconds);
  const int failure = gif->Error;
  EGifCloseFile(gif, &error);
  if (!is_sound) return Failure(GifErrorString(failure));
  return file;
}

}  // namespace tensorglass
