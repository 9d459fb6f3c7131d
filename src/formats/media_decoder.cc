#include "formats/media_decoder.h"

#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "formats/tensor_decoder.h"
#include "formats/wire.h"

namespace tensorglass {
namespace {

constexpr uint32_t kEncodedField = 4;  // Of both messages.

std::string_view FormatOf(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n\x1a\n")) return "png";
  if (bytes.starts_with("\xff\xd8\xff")) return "jpeg";
  if (bytes.starts_with("GIF87a") || bytes.starts_with("GIF89a")) return "gif";
  if (bytes.starts_with("BM")) return "bmp";
  if (bytes.starts_with("RIFF") && bytes.size() >= 12 && bytes.substr(8, 4) == "WEBP") return "webp";
  return "";
}

EncodedImage MakeImage(std::string bytes, int64_t width, int64_t height) {
  const std::string_view format = FormatOf(bytes);
  return {std::move(bytes), format, width, height};
}

Result<std::vector<EncodedImage>> ImagesOfMessage(std::string_view message) {
  return std::vector{MakeImage(std::string(wire::BytesField(message, kEncodedField)),
                               wire::IntField(message, 2), wire::IntField(message, 1))};
}

Result<std::vector<EncodedImage>> ImagesOfTensor(DenseTensor tensor) {
  std::vector<std::string>& strings = tensor.strings;
  const auto width = strings.size() >= 2 ? ParseNumber<int64_t>(strings[0]) : std::nullopt;
  const auto height = strings.size() >= 2 ? ParseNumber<int64_t>(strings[1]) : std::nullopt;
  if (!width || !height) return Failure("it does not start with a width and a height");
  std::vector<EncodedImage> images;
  for (size_t i = 2; i < strings.size(); ++i) {
    images.push_back(MakeImage(std::move(strings[i]), *width, *height));
  }
  return images;
}

Result<std::vector<AudioClip>> ClipsOfMessage(std::string_view message) {
  return std::vector{AudioClip{.bytes = std::string(wire::BytesField(message, kEncodedField))}};
}

Result<std::vector<AudioClip>> ClipsOfTensor(DenseTensor tensor) {
  const bool has_labels = tensor.shape.size() == 2 && tensor.shape[1] == 2;
  if (!has_labels && tensor.shape.size() > 1) {
    return Failure(fmt::format("its shape is {}, and that of audio is [clips, 2]", tensor.shape));
  }
  std::vector<AudioClip> clips;
  for (size_t i = 0; i < tensor.strings.size(); i += has_labels ? 2 : 1) {
    clips.push_back(
        {std::move(tensor.strings[i]), has_labels ? EscapeInvalidUtf8(tensor.strings[i + 1]) : ""});
  }
  return clips;
}

}  // namespace

Result<std::vector<EncodedImage>> DecodeImages(const SummaryValue& value) {
  if (value.form != SummaryValue::Form::kImage) return DecodeStringTensor(value).and_then(ImagesOfTensor);
  return wire::Guarded([&] { return ImagesOfMessage(value.payload); });
}

Result<std::vector<AudioClip>> DecodeAudio(const SummaryValue& value) {
  if (value.form != SummaryValue::Form::kAudio) return DecodeStringTensor(value).and_then(ClipsOfTensor);
  return wire::Guarded([&] { return ClipsOfMessage(value.payload); });
}

}  // namespace tensorglass
