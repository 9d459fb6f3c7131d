// Decodes the hparams plugin's data (tensorboard/plugins/hparams/plugin_data.proto), which lies in a value's
// metadata. Domains, descriptions and times are ignored.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/result.h"
#include "formats/event.h"
#include "model/summaries.h"

namespace tensorglass {

struct HparamsRecord {
  enum class Form { kOther, kExperiment, kSessionStart };

  Form form = Form::kOther;
  HparamValues values;                   // Of a session's start.
  std::vector<std::string> metric_tags;  // Of an experiment.
};

// Names and strings are made valid UTF-8. A failure is a clause that says why.
Result<HparamsRecord> DecodeHparams(const Event& event, uint32_t value_index);

}  // namespace tensorglass
