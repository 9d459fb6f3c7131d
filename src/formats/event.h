// Decodes TensorFlow's Event message (tensorflow/core/util/event.proto) as far as indexing needs. Tensors,
// images, histograms and graphs are left as bytes. Log messages and the writer's name are ignored.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tensorglass {

// All views point into the record that was decoded.
struct SummaryValue {
  enum class Form { kNone, kSimpleValue, kImage, kHistogram, kAudio, kTensor };

  std::string_view tag;
  Form form = Form::kNone;
  std::string_view payload;  // The message, or the four bytes of a simple value.
  // Implied by a legacy form, else as the metadata names it. TensorFlow 1 names it only for a tag's first
  // value.
  std::string_view plugin;
  std::string_view display_name;
  std::string_view description;
};

struct Event {
  enum class Form { kOther, kFileVersion, kSummary, kSessionStart, kGraph, kMetaGraph, kRunMetadata };

  double wall_time = 0;
  int64_t step = 0;
  Form form = Form::kOther;
  std::string_view payload;
  std::string_view run_metadata_tag;
  std::vector<SummaryValue> values;
};

// False if `record` is not a well-formed message. Reusing `event` saves allocating its values.
bool DecodeEvent(std::string_view record, Event& event);

}  // namespace tensorglass
