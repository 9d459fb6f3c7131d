// The two files of a Debugger V2 file set that tell what ran. What repeats from step to step is kept once, as
// a site. Each `Add` is as in tfdbg_v2_tables.h.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/text.h"
#include "formats/debug/tfdbg_summaries.h"
#include "formats/debug/tfdbg_v2_tables.h"

namespace tensorglass::tfdbg::v2 {

// What a record holds of one tensor. The view is empty if that is nothing.
struct RecordedTensor {
  Mode mode = Mode::kUnspecified;
  std::string_view message;
};

// The tensors that were computed within graphs.
class Traces {
 public:
  // Its texts are as the file has them, and may not be UTF-8.
  struct Site {
    std::string graph;
    std::string op;
    std::string device;
    uint16_t slot = 0;
    Mode mode = Mode::kUnspecified;
    uint32_t next = 0;  // The site that followed it last time.
    uint64_t count = 0;
  };
  struct Trace {
    double time = 0;
    uint64_t offset = 0;
    uint32_t site = 0;
    Flaws flaws = flaws::kNotMeasured;
  };

  bool Add(std::string_view event, uint64_t offset);
  static RecordedTensor TensorIn(std::string_view event);

  const std::vector<Site>& sites() const { return sites_; }
  const std::vector<Trace>& records() const { return records_; }

 private:
  struct Fields;
  static Fields Decode(std::string_view event);
  uint32_t SiteOf(const Fields& fields);

  std::vector<Site> sites_;
  std::vector<Trace> records_;
  StringMap<uint32_t> site_ids_;
};

// Eager ops, and the calls of compiled functions from outside any graph.
class Executions {
 public:
  // An op that runs on several devices has a site for each.
  struct Site {
    std::string type;
    std::string graph;     // Of the function, if it is known.
    std::string function;  // Its name in the source. Empty for an op.
    std::vector<FrameId> stack;
    Mode mode = Mode::kUnspecified;
  };
  struct Output {
    int64_t id = 0;
    int32_t device = 0;
    Flaws flaws = flaws::kNotMeasured;
  };
  struct Execution {
    double time = 0;
    uint64_t offset = 0;
    uint32_t site = 0;
    uint32_t first_input = 0;
    uint32_t input_count = 0;
    uint32_t first_output = 0;
    uint32_t output_count = 0;
  };

  bool Add(std::string_view event, uint64_t offset);
  static RecordedTensor TensorIn(std::string_view event, size_t slot);

  const std::vector<Site>& sites() const { return sites_; }
  const std::vector<Execution>& records() const { return records_; }
  bool IsCall(const Execution& execution) const { return !sites_[execution.site].function.empty(); }
  std::span<const int64_t> InputsOf(const Execution& execution) const {
    return std::span(inputs_).subspan(execution.first_input, execution.input_count);
  }
  std::span<const Output> OutputsOf(const Execution& execution) const {
    return std::span(outputs_).subspan(execution.first_output, execution.output_count);
  }

 private:
  // Kept from one record to the next, for its lists' memory.
  struct Fields {
    double time = 0;
    std::string_view type;
    std::string_view graph;
    std::string_view location;
    Mode mode = Mode::kUnspecified;
    std::vector<int64_t> inputs;
    std::vector<int64_t> outputs;
    std::vector<int64_t> devices;
    std::vector<std::string_view> tensors;
  };
  static void Decode(std::string_view event, Fields& fields);
  uint32_t SiteOf(const Fields& fields);

  std::vector<Site> sites_;
  std::vector<Execution> records_;
  std::vector<int64_t> inputs_;
  std::vector<Output> outputs_;
  std::unordered_map<uint64_t, uint32_t> site_ids_;  // By hash.
  Fields scratch_;
};

}  // namespace tensorglass::tfdbg::v2
