// From a line typed at the prompt to a command's arguments.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/pattern.h"
#include "base/result.h"

namespace tensorglass::cli::prompt {

// Ends one command, and not the prompt. Its text names the cause and the fix.
class CommandError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class T>
T Must(Result<T> result) {
  if (!result) throw CommandError(result.error());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

struct Word {
  std::string text;
  size_t begin = 0;  // Its place in the line, quotes included.
  size_t end = 0;
  bool is_quoted = false;  // Then it is never an option.
  bool is_closed = true;   // False if the line ends within its quotes.
};

// Spaces within quotes or square brackets split nothing. A backslash stands for itself, as patterns need.
std::vector<Word> SplitWords(std::string_view line);

struct Option {
  std::string_view flag;       // "-n"
  std::string_view long_flag;  // "--node_name_filter", in which - and _ are the same. May be empty.
  std::string_view value;      // What the help calls its value. Empty if it takes none.
  std::string_view help;
};

// Takes - and _ for the same, since tfdbg spells with one and tensorglass with the other.
bool IsSameName(std::string_view left, std::string_view right);
const Option* FindOption(std::span<const Option> options, std::string_view word);

// `what` names the number in the error.
int64_t ToInteger(std::string_view text, std::string_view what, int64_t least);

// Options are asked for by their `flag`. Everything here throws CommandError.
class Arguments {
 public:
  Arguments(std::span<const Word> words, std::span<const Option> options);

  const std::vector<std::string>& operands() const { return operands_; }
  bool Has(std::string_view flag) const { return values_.contains(flag); }
  std::string Text(std::string_view flag) const;
  int64_t Integer(std::string_view flag, int64_t least, int64_t otherwise) const;
  // Matches everything if the option was not given.
  Pattern Regex(std::string_view flag) const;

 private:
  std::vector<std::string> operands_;
  std::map<std::string_view, std::string> values_;
};

}  // namespace tensorglass::cli::prompt
