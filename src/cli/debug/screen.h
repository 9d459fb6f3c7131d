// Where the prompt's results go: a terminal, with colour and a pager, or a script's plain output.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tensorglass::cli::prompt {

enum class Ink { kPlain, kBold, kFaint, kRed, kYellow };

class Screen {
 public:
  explicit Screen(bool is_interactive);

  bool is_interactive() const { return is_interactive_; }
  size_t width() const;

  // Escapes the text, so that no name in it can command the terminal. Only Paint makes control characters.
  std::string Paint(std::string_view text, Ink ink) const;
  void Line(std::string_view text, Ink ink = Ink::kPlain) { PaintedLine(Paint(text, ink)); }
  void PaintedLine(std::string_view painted);
  // As Line, for each line of the text.
  void Lines(std::string_view text, Ink ink = Ink::kPlain);

  // Shows what was given so far, through the pager if it does not fit.
  void Flush();
  // Why output was lost, as when its reader has gone. Else empty.
  const std::string& failure() const { return failure_; }

 private:
  bool is_interactive_;
  bool has_color_;
  std::string pending_;
  std::string failure_;
};

// From then on, the signals that would end the program only set the flags below, so that it can leave tidily.
void CatchSignals();
// By Ctrl+C, or by a signal to end.
bool IsInterrupted();
void ForgetInterruption();
// The signal that asked the program to end, or 0.
int EndingSignal();

}  // namespace tensorglass::cli::prompt
