#include "formats/scalar_layout.h"

#include <array>
#include <cstring>

namespace tensorglass {
namespace {

constexpr size_t kLongestBody = 1024;

// Another field in the body could override the head's wall time or step.
bool IsOnlyTheSummary(std::string_view body, std::string_view summary) {
  constexpr char kSummaryKey = 0x2A;
  constexpr size_t kKeyAndLength = 3;
  return body.starts_with(kSummaryKey) && summary.size() + kKeyAndLength >= body.size() &&
         summary.data() + summary.size() == body.data() + body.size();
}

}  // namespace

void ScalarLayout::Learn(std::string_view record, const Event& event, std::string_view float_bytes) {
  if (event.values.size() != 1 || float_bytes.empty()) return;
  const std::optional<EventHead> head = SplitEventHead(record);
  if (!head || head->body.size() > kLongestBody || !IsOnlyTheSummary(head->body, event.payload)) return;

  body_size_ = static_cast<uint32_t>(head->body.size());
  value_offset_ = static_cast<uint16_t>(float_bytes.data() - head->body.data());
  is_double_ = float_bytes.size() == sizeof(double);

  words_.resize((body_size_ + sizeof(Wide) - 1) / sizeof(Wide));
  const size_t padding = sizeof(Wide) * words_.size() - body_size_;
  first_word_offset_ = static_cast<int8_t>(-static_cast<int>(padding));
  std::array<char, kLongestBody> mask;
  std::memset(mask.data(), 0, padding);
  std::memset(mask.data() + padding, 0xFF, body_size_);
  std::memset(mask.data() + padding + value_offset_, 0, float_bytes.size());
  for (size_t i = 0; i < words_.size(); ++i) {
    words_[i] = {Load<Wide>(head->body.data() - padding + sizeof(Wide) * i),
                 Load<Wide>(mask.data() + sizeof(Wide) * i)};
  }
}

}  // namespace tensorglass
