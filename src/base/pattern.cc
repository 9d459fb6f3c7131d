#include "base/pattern.h"

#include <regex>

#include <fmt/format.h>

namespace tensorglass {
namespace {

// The compiler recurses for each term.
constexpr size_t kLongestPattern = 2000;

}  // namespace

struct Pattern::Program {
  std::regex regex;
};

Result<Pattern> Pattern::Compile(std::string text) {
  if (text.size() > kLongestPattern)
    return Failure(fmt::format("A regular expression may have at most {} characters.", kLongestPattern));
  Pattern pattern;
  pattern.text_ = std::move(text);
  if (pattern.text_.find_first_of(R"(\^$.|?*+()[]{})") == std::string::npos) return pattern;
  try {
    const auto flags = std::regex::ECMAScript | std::regex::nosubs | std::regex_constants::__polynomial;
    pattern.program_ = std::make_shared<Program>(std::regex(pattern.text_, flags));
  } catch (const std::regex_error& error) {
    std::string_view cause = error.what();
    if (cause.ends_with('.')) cause.remove_suffix(1);
    return Failure(fmt::format(
        R"("{}" is not a regular expression: {}. Put a backslash before a character that is meant as it is.)",
        pattern.text_, cause));
  }
  return pattern;
}

bool Pattern::Matches(std::string_view name) const {
  if (!program_) return name.find(text_) != std::string_view::npos;
  return std::regex_search(name.begin(), name.end(), program_->regex);
}

}  // namespace tensorglass
