#include "formats/event_encoder.h"

#include <protozero/pbf_writer.hpp>

#include "formats/record.h"

namespace tensorglass {
namespace {

// The payload is encoded in place, between a header that is filled in afterwards and the footer.
template <class AddBody>
void AppendEvent(std::string& out, double wall_time, int64_t step, const AddBody& add_body) {
  const size_t start = out.size();
  out.append(kRecordHeaderSize, '\0');
  protozero::pbf_writer event(out);
  event.add_double(1, wall_time);
  if (step != 0) event.add_int64(2, step);
  add_body(event);

  const std::string_view payload = std::string_view(out).substr(start + kRecordHeaderSize);
  Put(&out[start], uint64_t{payload.size()});
  Put(&out[start + 8], MaskedCrc32c({&out[start], 8}));
  AppendBytes(out, MaskedCrc32c(payload));
}

}  // namespace

void AppendVersionRecord(std::string& out, double wall_time) {
  AppendEvent(out, wall_time, 0, [](protozero::pbf_writer& event) {
    event.add_string(3, "brain.Event:2");
    protozero::pbf_writer(event, 10).add_string(1, "tensorglass");
  });
}

void AppendSessionStartRecord(std::string& out, double wall_time, int64_t step) {
  constexpr int32_t kStart = 1;
  AppendEvent(out, wall_time, step,
              [](protozero::pbf_writer& event) { protozero::pbf_writer(event, 7).add_enum(1, kStart); });
}

void AppendScalarRecord(std::string& out, double wall_time, int64_t step, std::string_view tag, float value) {
  // Sizes that are known beforehand spare protozero from moving each message once it is done.
  const auto field_size = [](size_t bytes) { return 1 + protozero::length_of_varint(bytes) + bytes; };
  const size_t entry_size = field_size(tag.size()) + 1 + sizeof value;
  AppendEvent(out, wall_time, step, [&](protozero::pbf_writer& event) {
    protozero::pbf_writer summary(event, 5, field_size(entry_size));
    protozero::pbf_writer entry(summary, 1, entry_size);
    entry.add_string(1, tag.data(), tag.size());
    entry.add_float(2, value);
  });
}

void AppendSummaryRecord(std::string& out, double wall_time, int64_t step, std::string_view summary) {
  AppendEvent(out, wall_time, step,
              [&](protozero::pbf_writer& event) { event.add_bytes(5, summary.data(), summary.size()); });
}

void AppendGraphRecord(std::string& out, double wall_time, std::string_view graph_def) {
  AppendEvent(out, wall_time, 0,
              [&](protozero::pbf_writer& event) { event.add_bytes(4, graph_def.data(), graph_def.size()); });
}

void AppendRunMetadataRecord(std::string& out, double wall_time, int64_t step, std::string_view tag,
                             std::string_view run_metadata) {
  AppendEvent(out, wall_time, step, [&](protozero::pbf_writer& event) {
    protozero::pbf_writer tagged(event, 8);
    tagged.add_string(1, tag.data(), tag.size());
    tagged.add_bytes(2, run_metadata.data(), run_metadata.size());
  });
}

}  // namespace tensorglass
