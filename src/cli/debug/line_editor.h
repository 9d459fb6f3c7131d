// Reads lines from a terminal through libedit, with history and completion.
#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct editline;
struct history;

namespace tensorglass::cli::prompt {

struct Completions {
  size_t begin = 0;                // Where the word that is being typed starts.
  std::vector<std::string> words;  // Each could replace it. Sorted, and safe for a terminal.
};

class LineEditor {
 public:
  // `complete` is given the line up to the cursor.
  explicit LineEditor(std::function<Completions(std::string_view)> complete);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  // Empty at the end of input. Ctrl+C gives a blank line.
  std::optional<std::string> Read(std::string prompt);

 private:
  static LineEditor& Of(editline* editor);
  unsigned char Complete();
  void Remember(const std::string& line);

  std::function<Completions(std::string_view)> complete_;
  std::string prompt_;
  std::string history_file_;  // Empty if there is no place for one.
  struct history* history_;
  editline* editor_;
};

}  // namespace tensorglass::cli::prompt
