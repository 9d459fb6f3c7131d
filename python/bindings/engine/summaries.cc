#include "bindings/engine/summaries.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <stdexcept>

#include <fmt/format.h>

#include "base/text.h"
#include "bindings/engine/snapshot.h"
#include "formats/dtype.h"
#include "formats/histogram_decoder.h"
#include "formats/media_decoder.h"
#include "formats/tensor_decoder.h"

namespace tensorglass::bindings {
namespace {

namespace nb = nanobind;

nb::bytes BytesOf(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

// Mutable, so that NumPy's view of it is too.
template <class T>
nb::bytearray BufferOf(const T& elements) {
  return nb::bytearray(elements.data(), elements.size() * sizeof(elements[0]));
}

template <class Decode>
auto Read(const Summaries& summaries, size_t index, const Decode& decode) {
  const JudgedItem& judged = summaries.items.at(index);
  auto value = DecodeSummary(judged, decode);
  if (!value) {
    throw std::invalid_argument(fmt::format("{} (byte {} of {})", value.error(), judged.item.record_offset,
                                            EscapeInvalidUtf8(judged.file->path)));
  }
  return std::move(*value);
}

nb::tuple Stamps(const Summaries& summaries) {
  std::vector<int64_t> steps;
  std::vector<double> wall_times;
  std::vector<uint8_t> superseded;
  for (const JudgedItem& judged : summaries.items) {
    steps.push_back(judged.item.step);
    wall_times.push_back(judged.item.wall_time);
    superseded.push_back(static_cast<uint8_t>(judged.superseded));
  }
  return nb::make_tuple(BufferOf(steps), BufferOf(wall_times), BufferOf(superseded));
}

nb::tuple ReadHistogram(const Summaries& summaries, size_t index) {
  static_assert(sizeof(HistogramBucket) == 3 * sizeof(double));
  const Histogram histogram = Read(summaries, index, DecodeHistogram);
  return nb::make_tuple(BufferOf(histogram.buckets), histogram.sum, histogram.sum_of_squares);
}

nb::list ReadImages(const Summaries& summaries, size_t index) {
  nb::list images;
  for (const EncodedImage& image : Read(summaries, index, DecodeImages)) {
    images.append(nb::make_tuple(BytesOf(image.bytes), std::string(image.format), image.width, image.height));
  }
  return images;
}

nb::list ReadAudio(const Summaries& summaries, size_t index) {
  nb::list clips;
  for (const AudioClip& clip : Read(summaries, index, DecodeAudio)) {
    clips.append(nb::make_tuple(BytesOf(clip.bytes), clip.label));
  }
  return clips;
}

nb::tuple ReadText(const Summaries& summaries, size_t index) {
  DenseTensor tensor = Read(summaries, index, DecodeStringTensor);
  for (std::string& text : tensor.strings) text = EscapeInvalidUtf8(text);
  return nb::make_tuple(tensor.shape, tensor.strings);
}

bool NumpyHasType(std::string_view name) {
  return !name.starts_with('q') && !name.starts_with("float8") && name != "bfloat16" &&
         !name.ends_with("int4") && !name.ends_with("int2");
}

nb::tuple ReadTensor(const Summaries& summaries, size_t index) {
  const DenseTensor tensor = Read(summaries, index, DecodeDenseTensor);
  if (tensor.dtype == kStringDataType) {
    nb::list strings;
    for (const std::string& bytes : tensor.strings) strings.append(BytesOf(bytes));
    return nb::make_tuple(tensor.shape, "object", strings);
  }
  const std::string type = TypeName(tensor.dtype);
  if (NumpyHasType(type)) return nb::make_tuple(tensor.shape, type, BufferOf(tensor.content));
  return nb::make_tuple(tensor.shape, "float64", BufferOf(ElementsAsDoubles(tensor).value()));
}

}  // namespace

void BindSummaries(nb::module_& module) {
  nb::class_<Summaries>(module, "Summaries")
      .def("stamps", Stamps)
      .def("histogram", ReadHistogram)
      .def("images", ReadImages)
      .def("audio", ReadAudio)
      .def("text", ReadText)
      .def("tensor", ReadTensor);
}

}  // namespace tensorglass::bindings
