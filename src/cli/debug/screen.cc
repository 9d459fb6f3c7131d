#include "cli/debug/screen.h"

#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/console.h"

namespace tensorglass::cli::prompt {
namespace {

constexpr size_t kScriptWidth = 120;
constexpr std::array<std::string_view, 5> kInkCodes = {"", "1", "2", "1;31", "33"};

std::atomic<bool> is_interrupted = false;
std::atomic<int> ending_signal = 0;

void OnSignal(int number) {
  is_interrupted = true;
  if (number != SIGINT) ending_signal = number;
}

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Zeros if it is not known.
winsize TerminalSize() {
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return size;
}

// False if there is no pager to run.
bool Page(const std::string& text) {
  constexpr int kNoSuchCommand = 127;
  const std::string_view chosen = Environment("PAGER");
  const std::string command =
      fmt::format("export LESS=\"${{LESS-FRX}}\"; {}", chosen.empty() ? "less -R 2>/dev/null" : chosen);
  std::FILE* pager = popen(command.c_str(), "w");  // NOLINT(bugprone-command-processor): PAGER is a command.
  if (pager == nullptr) return false;
  std::fwrite(text.data(), 1, text.size(), pager);
  const int status = pclose(pager);
  return !WIFEXITED(status) || WEXITSTATUS(status) != kNoSuchCommand;
}

}  // namespace

Screen::Screen(bool is_interactive)
    : is_interactive_(is_interactive),
      has_color_(is_interactive && Environment("NO_COLOR").empty() && Environment("TERM") != "dumb") {}

size_t Screen::width() const {
  const size_t columns = is_interactive_ ? TerminalSize().ws_col : 0;
  return columns > 0 ? columns : kScriptWidth;
}

std::string Screen::Paint(std::string_view text, Ink ink) const {
  if (!has_color_ || ink == Ink::kPlain) return EscapeForTerminal(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kInkCodes[static_cast<size_t>(ink)], EscapeForTerminal(text));
}

void Screen::PaintedLine(std::string_view painted) {
  pending_ += painted;
  pending_ += '\n';
}

void Screen::Lines(std::string_view text, Ink ink) {
  while (!text.empty()) Line(TakeUntil(text, '\n'), ink);
}

void Screen::Flush() {
  const std::string text = std::exchange(pending_, {});
  const int rows = is_interactive_ ? TerminalSize().ws_row : 0;
  if (text.empty() || (rows > 0 && std::ranges::count(text, '\n') >= rows && Page(text))) return;
  if (const Result<void> printed = PrintResult(text); !printed && !IsInterrupted())
    failure_ = printed.error();
}

void CatchSignals() {
  struct sigaction action{};
  action.sa_handler = OnSignal;  // Without SA_RESTART, so that it ends a read.
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaction(number, &action, nullptr);
  // Caught rather than ignored, which a pager would inherit.
  action.sa_handler = [](int /*number*/) {};
  sigaction(SIGPIPE, &action, nullptr);
}

bool IsInterrupted() { return is_interrupted; }
void ForgetInterruption() { is_interrupted = ending_signal != 0; }
int EndingSignal() { return ending_signal; }

}  // namespace tensorglass::cli::prompt
