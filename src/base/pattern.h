#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"

namespace tensorglass {

// A regular expression, in JavaScript's syntax less back-references, that is searched for in a name. It never
// backtracks, so none can hang a trainer. It is not RE2, which could clash with a framework's own copy.
class Pattern {
 public:
  // Matches every name.
  Pattern() = default;
  static Result<Pattern> Compile(std::string text);

  const std::string& text() const { return text_; }
  bool Matches(std::string_view name) const;

 private:
  struct Program;

  std::string text_;
  std::shared_ptr<const Program> program_;  // Null if the text has no special character.
};

}  // namespace tensorglass
