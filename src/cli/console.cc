#include "cli/console.h"

#include <unistd.h>

#include <cstdio>

#include <fmt/format.h>

#include "base/text.h"

namespace tensorglass::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kProgressDelay = 300ms;
constexpr auto kProgressInterval = 100ms;
constexpr std::string_view kClearLine = "\r\x1b[K";

bool Write(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

}  // namespace

Result<void> PrintResult(std::string_view text) {
  if (Write(stdout, text)) return {};
  return Failure(fmt::format("Cannot write the result: {}. What was written is incomplete.",
                             LastIoError().value().message()));
}

void PrintMessage(std::string_view message) { Write(stderr, EscapeForTerminal(message) + "\n"); }

int Fail(int status, std::string_view message) {
  PrintMessage(fmt::format("tensorglass: {}", message));
  return status;
}

std::string FormatFinding(const Finding& finding) {
  return fmt::format("{}: {} [{}]\n  {}\n  Fix: {}\n", SeverityName(finding.problem.severity),
                     EscapeForTerminal(finding.path), finding.problem.code,
                     EscapeForTerminal(finding.message), EscapeForTerminal(finding.fix));
}

void PrintFinding(const Finding& finding) { Write(stderr, FormatFinding(finding)); }

ProgressLine::ProgressLine() : next_update_(std::chrono::steady_clock::now() + kProgressDelay) {}

ProgressLine::~ProgressLine() {
  if (is_shown_) Write(stderr, kClearLine);
}

void ProgressLine::Update(std::string_view text) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_update_ || isatty(STDERR_FILENO) == 0) return;
  next_update_ = now + kProgressInterval;
  is_shown_ = true;
  Write(stderr, fmt::format("{}{}", kClearLine, text));
}

}  // namespace tensorglass::cli
