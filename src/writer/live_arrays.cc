// SummaryWriter's part in the live channel.
#include "writer/live_arrays.h"

#include <algorithm>

#include "formats/dtype.h"
#include "writer/arrays.h"
#include "writer/writer_state.h"

namespace tensorglass {
namespace {

static_assert(static_cast<int>(LiveSource::kFrames) == static_cast<int>(live::Source::kFrames));

live::TensorInfo Describe(const LiveArray& array) {
  const ArrayView& values = array.values;
  const std::optional<size_t> count = live::CountValues(values.shape);
  if (!count) RefuseTag(array.name, "a size is negative");
  if (!IsReal(values.type))
    RefuseTag(array.name, "the numbers are complex; take their magnitude or real part");
  if (values.data == nullptr && *count > 0) RefuseTag(array.name, "the array's data is null");
  return {EscapeInvalidUtf8(array.name), static_cast<live::Source>(array.source), values.shape,
          TypeName(static_cast<int64_t>(values.type))};
}

std::vector<live::TensorInfo> DescribeAll(const std::vector<LiveArray>& arrays) {
  std::vector<live::TensorInfo> tensors;
  std::ranges::transform(arrays, std::back_inserter(tensors), Describe);
  return tensors;
}

void Offer(live::Publisher& publisher, const std::vector<LiveArray>& arrays,
           const std::vector<live::TensorInfo>& tensors, int64_t step) {
  for (const live::TensorInfo& tensor : tensors) publisher.Declare(tensor);

  std::shared_ptr<live::Capture> capture = publisher.BeginFrame(step);
  if (!capture) return;
  for (size_t i = 0; i < arrays.size(); ++i) {
    const ArrayView& values = arrays[i].values;
    capture->Put(tensors[i].name, values.shape, tensors[i].dtype, static_cast<int64_t>(values.type),
                 BytesOf(values));
  }
  const std::chrono::duration<double> cost = live::Clock::now() - capture->start();
  publisher.EndFrame(std::move(capture), cost.count());
}

}  // namespace

void PublishArrays(live::Publisher& publisher, const std::vector<LiveArray>& arrays, int64_t step) {
  Offer(publisher, arrays, DescribeAll(arrays), step);
}

std::shared_ptr<live::Publisher> SummaryWriter::State::TakePublisher() {
  const std::scoped_lock lock(WriterLock());
  return std::move(publisher);
}

void SummaryWriter::Publish(const std::vector<LiveArray>& arrays, int64_t step) {
  const std::vector<live::TensorInfo> tensors = DescribeAll(arrays);
  if (state_->settings.spool != nullptr) {
    state_->Warn("live", logdir(), "is a URL, and live tensors need a folder that the viewer shares.");
    return;
  }
  std::unique_lock lock(WriterLock());
  std::shared_ptr<live::Publisher> publisher = state_->publisher;
  lock.unlock();
  if (!publisher) {
    // Not under the lock: making one registers a fork handler, and dropping one waits for its thread.
    const auto created = std::make_shared<live::Publisher>(state_->settings.folder);
    lock.lock();
    if (!state_->publisher) state_->publisher = created;
    publisher = state_->publisher;
    lock.unlock();
  }
  Offer(*publisher, arrays, tensors, step);
}

}  // namespace tensorglass
