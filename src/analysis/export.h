#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/series.h"
#include "store/store.h"

namespace tensorglass {

enum class ExportFormat { kCsv, kSpreadsheetCsv, kJsonLines };

struct SeriesKey {
  SharedRun run;
  TagId tag;
};

// Writes out every point of some series, a little at a time, so that the text is never all in memory.
class Exporter {
 public:
  Exporter(const TagTable& tags, std::vector<SeriesKey> keys, ExportFormat format);

  // Appends some more of the text. False once all of it has been given.
  bool AppendMore(std::string& out);

  size_t series_done() const { return next_key_; }

 private:
  void OpenNextSeries();
  void AppendPiece(std::string& out, const Series::Piece& piece) const;

  const TagTable& tags_;
  const std::vector<SeriesKey> keys_;
  const ExportFormat format_;
  bool header_pending_;
  size_t next_key_ = 0;
  std::optional<Series> series_;
  size_t next_piece_ = 0;
  std::string line_start_;  // The current series' run and tag.
};

}  // namespace tensorglass
