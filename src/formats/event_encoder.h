// Encodes TensorFlow's Event message, in the forms that every version of TensorBoard reads.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tensorglass {

// Each appends one framed record to `out`.
void AppendVersionRecord(std::string& out, double wall_time);
void AppendSessionStartRecord(std::string& out, double wall_time, int64_t step);
void AppendScalarRecord(std::string& out, double wall_time, int64_t step, std::string_view tag, float value);
void AppendSummaryRecord(std::string& out, double wall_time, int64_t step, std::string_view summary);
void AppendGraphRecord(std::string& out, double wall_time, std::string_view graph_def);
void AppendRunMetadataRecord(std::string& out, double wall_time, int64_t step, std::string_view tag,
                             std::string_view run_metadata);

}  // namespace tensorglass
