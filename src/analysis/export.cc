#include "analysis/export.h"

#include <utility>

#include "formats/text_output.h"

namespace tensorglass {
namespace {

constexpr size_t kChunkSize = size_t{256} << 10;

void AppendCsvFields(std::string& out, const Point& point, bool superseded) {
  AppendInteger(out, point.step);
  out += ',';
  AppendDouble(out, point.wall_time);
  out += ',';
  AppendDouble(out, point.value);
  out += superseded ? ",true\n" : ",false\n";
}

void AppendJsonFields(std::string& out, const Point& point, bool superseded) {
  out += R"("step":)";
  AppendInteger(out, point.step);
  out += R"(,"wall_time":)";
  AppendJsonDouble(out, point.wall_time);
  out += R"(,"value":)";
  AppendJsonDouble(out, point.value);
  out += superseded ? ",\"superseded\":true}\n" : ",\"superseded\":false}\n";
}

}  // namespace

Exporter::Exporter(const TagTable& tags, std::vector<SeriesKey> keys, ExportFormat format)
    : tags_(tags),
      keys_(std::move(keys)),
      format_(format),
      header_pending_(format != ExportFormat::kJsonLines) {}

bool Exporter::AppendMore(std::string& out) {
  const size_t old_size = out.size();
  if (std::exchange(header_pending_, false)) out += "run,tag,step,wall_time,value,superseded\n";
  while (out.size() - old_size < kChunkSize) {
    if (series_ && next_piece_ < series_->pieces().size()) {
      AppendPiece(out, series_->pieces()[next_piece_++]);
    } else if (next_key_ < keys_.size()) {
      OpenNextSeries();
    } else {
      return false;
    }
  }
  return true;
}

void Exporter::OpenNextSeries() {
  const SeriesKey& key = keys_[next_key_++];
  series_.emplace(key.run, key.tag);
  next_piece_ = 0;

  const std::string_view run = key.run->name();
  const std::string_view tag = tags_.Name(key.tag);
  switch (format_) {
    case ExportFormat::kCsv:
      line_start_ = CsvField(run) + "," + CsvField(tag) + ",";
      break;
    case ExportFormat::kSpreadsheetCsv:
      line_start_ = CsvField(DefuseFormula(run)) + "," + CsvField(DefuseFormula(tag)) + ",";
      break;
    case ExportFormat::kJsonLines:
      line_start_ = R"({"run":)" + JsonString(run) + R"(,"tag":)" + JsonString(tag) + ",";
      break;
  }
}

void Exporter::AppendPiece(std::string& out, const Series::Piece& piece) const {
  const auto append_fields = format_ == ExportFormat::kJsonLines ? AppendJsonFields : AppendCsvFields;
  PointColumns columns;
  piece.block->Decode(columns);
  for (size_t i = 0; i < columns.size; ++i) {
    out += line_start_;
    append_fields(out, columns[i], piece.superseded);
  }
}

}  // namespace tensorglass
