#include "cli/text_table.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"

namespace tensorglass::cli {
namespace {

// A longer cell pushes the rest of its own row aside, rather than widening every row.
constexpr size_t kWidestColumn = 60;

}  // namespace

TextTable::TextTable(std::vector<Column> columns) : columns_(std::move(columns)), widths_(columns_.size()) {}

void TextTable::AddRow(std::vector<std::string> cells) {
  for (size_t column = 0; column < cells.size(); ++column) {
    cells[column] = EscapeForTerminal(cells[column]);
    widths_[column] = std::max(widths_[column], std::min(cells[column].size(), kWidestColumn));
  }
  rows_.push_back(std::move(cells));
}

std::string TextTable::ToString() const {
  std::string text;
  const auto add_line = [&](const auto& cell_of) {
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (widths_[column] == 0) continue;
      const size_t width = std::max(widths_[column], columns_[column].heading.size());
      text += columns_[column].is_number ? fmt::format("{:>{}}  ", cell_of(column), width)
                                         : fmt::format("{:<{}}  ", cell_of(column), width);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  };
  if (!rows_.empty()) add_line([&](size_t column) { return columns_[column].heading; });
  for (const std::vector<std::string>& row : rows_) add_line([&](size_t column) { return row[column]; });
  return text;
}

}  // namespace tensorglass::cli
