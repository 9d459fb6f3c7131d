// Results go to standard output; progress and messages go to standard error.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/finding.h"
#include "base/result.h"

namespace tensorglass::cli {

Result<void> PrintResult(std::string_view text);

// One line, with any control characters escaped.
void PrintMessage(std::string_view message);

// Prints the message as an error and returns `status`.
int Fail(int status, std::string_view message);

// Several lines, with any control characters in the finding escaped.
std::string FormatFinding(const Finding& finding);
void PrintFinding(const Finding& finding);

// A line that rewrites itself and vanishes at the end. It shows only on a terminal, and not for brief work.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();

  void Update(std::string_view text);

 private:
  std::chrono::steady_clock::time_point next_update_;
  bool is_shown_ = false;
};

}  // namespace tensorglass::cli
