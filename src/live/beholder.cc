#include "live/beholder.h"

#include <algorithm>

#include "formats/dtype.h"
#include "formats/event.h"
#include "formats/tensor_decoder.h"
#include "formats/wire.h"
#include "live/channel.h"

namespace tensorglass::live {

Result<Snapshot> ReadBeholderFrame(const std::string& path) {
  constexpr uint64_t kLargest = uint64_t{256} << 20;
  constexpr uint32_t kTensorField = 8;
  const Result<std::string> summary = ReadWholeFile(path, kLargest);
  if (!summary) return Failure(summary.error());
  const Result<DenseTensor> tensor = wire::Guarded([&] {
    const std::string_view payload = wire::BytesField(wire::BytesField(*summary, 1), kTensorField);
    return DecodeDenseTensor({.form = SummaryValue::Form::kTensor, .payload = payload});
  });
  if (!tensor) return Failure(tensor.error());
  if (!FindNumberType(tensor->dtype) || tensor->content.empty()) return Failure("it holds no image");

  const std::shared_ptr<char[]> bytes(new char[tensor->content.size()]);
  std::ranges::copy(tensor->content, bytes.get());
  const TensorInfo info{"beholder-frame", Source::kFrames, tensor->shape, TypeName(tensor->dtype)};
  return Snapshot{.info = info,
                  .type = tensor->dtype,
                  .count = CountValues(tensor->shape).value_or(0),
                  .bytes = {bytes, bytes.get()}};
}

}  // namespace tensorglass::live
