#include "cli/debug/arguments.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "base/text.h"

namespace tensorglass::cli::prompt {
namespace {

bool IsSpace(char letter) { return std::isspace(static_cast<unsigned char>(letter)) != 0; }

Word TakeWord(std::string_view line, size_t at) {
  Word word{.begin = at, .is_quoted = line[at] == '"' || line[at] == '\''};
  if (word.is_quoted) {
    const size_t closing = std::min(line.find(line[at], at + 1), line.size());
    word.text = line.substr(at + 1, closing - at - 1);
    word.is_closed = closing < line.size();
    at = std::min(closing + 1, line.size());
  }
  int depth = 0;
  for (; at < line.size() && (depth > 0 || !IsSpace(line[at])); ++at) {
    const bool is_escaped = word.text.ends_with('\\');
    if (line[at] == '[' && !is_escaped) ++depth;
    if (line[at] == ']' && !is_escaped && depth > 0) --depth;
    word.text += line[at];
  }
  word.end = at;
  return word;
}

bool LooksLikeOption(const Word& word) {
  return !word.is_quoted && word.text.size() > 1 && word.text[0] == '-' && !ParseNumber<double>(word.text);
}

}  // namespace

std::vector<Word> SplitWords(std::string_view line) {
  std::vector<Word> words;
  for (size_t at = 0; at < line.size(); ++at) {
    if (IsSpace(line[at])) continue;
    words.push_back(TakeWord(line, at));
    at = words.back().end;
  }
  return words;
}

bool IsSameName(std::string_view left, std::string_view right) {
  const auto plain = [](char letter) { return letter == '_' ? '-' : letter; };
  return std::ranges::equal(left, right, {}, plain, plain);
}

const Option* FindOption(std::span<const Option> options, std::string_view word) {
  for (const Option& option : options) {
    if (word == option.flag || (!word.empty() && IsSameName(word, option.long_flag))) return &option;
  }
  return nullptr;
}

int64_t ToInteger(std::string_view text, std::string_view what, int64_t least) {
  const std::optional<int64_t> number = ParseNumber<int64_t>(text);
  if (!number) throw CommandError(fmt::format("{} must be a whole number, not \"{}\".", what, text));
  if (*number < least) throw CommandError(fmt::format("{} must be at least {}, not {}.", what, least, text));
  return *number;
}

Arguments::Arguments(std::span<const Word> words, std::span<const Option> options) {
  if (!words.empty() && !words.back().is_closed) throw CommandError("A quote is not closed.");
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& text = words[at].text;
    if (!LooksLikeOption(words[at])) {
      operands_.push_back(text);
      continue;
    }
    const size_t equals = text.find('=');
    const Option* option = FindOption(options, std::string_view(text).substr(0, equals));
    if (option == nullptr || (option->value.empty() && equals != std::string::npos))
      throw CommandError(fmt::format("There is no option {}.", text));
    std::string& value = values_[option->flag];
    if (equals != std::string::npos) {
      value = text.substr(equals + 1);
    } else if (!option->value.empty()) {
      if (++at == words.size()) throw CommandError(fmt::format("{} needs {} after it.", text, option->value));
      value = words[at].text;
    }
  }
}

std::string Arguments::Text(std::string_view flag) const { return Has(flag) ? values_.at(flag) : ""; }

int64_t Arguments::Integer(std::string_view flag, int64_t least, int64_t otherwise) const {
  return Has(flag) ? ToInteger(Text(flag), flag, least) : otherwise;
}

Pattern Arguments::Regex(std::string_view flag) const { return Must(Pattern::Compile(Text(flag))); }

}  // namespace tensorglass::cli::prompt
