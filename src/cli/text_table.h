#pragma once

#include <string>
#include <vector>

namespace tensorglass::cli {

// Columns of text for a terminal. Control characters in the cells are escaped.
class TextTable {
 public:
  struct Column {
    std::string heading;
    bool is_number = false;
  };

  explicit TextTable(std::vector<Column> columns);

  void AddRow(std::vector<std::string> cells);

  // Leaves out the columns whose cells are all empty. Empty if there are no rows.
  std::string ToString() const;

 private:
  std::vector<Column> columns_;
  std::vector<size_t> widths_;  // Of the cells alone.
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace tensorglass::cli
