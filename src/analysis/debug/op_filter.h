#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/pattern.h"
#include "model/dump.h"

namespace tensorglass::debug {

// Tries a pattern on each op at most once, and on each type too, since a dump repeats both many times.
class OpFilter {
 public:
  enum class By { kName, kType, kNameOrType };

  OpFilter(const DumpIndex& index, Pattern pattern, By by)
      : index_(index), pattern_(std::move(pattern)), by_(by) {}

  bool Matches(uint32_t op) {
    if (pattern_.text().empty()) return true;
    if (by_op_.empty()) by_op_.resize(index_.ops.size());
    std::optional<bool>& answer = by_op_[op];
    if (!answer) {
      answer = (by_ != By::kName && MatchesType(index_.ops[op].type)) ||
               (by_ != By::kType && pattern_.Matches(index_.ops[op].name));
    }
    return *answer;
  }

 private:
  bool MatchesType(std::string_view type) {
    const auto [entry, is_new] = by_type_.try_emplace(type);
    if (is_new) entry->second = pattern_.Matches(type);
    return entry->second;
  }

  const DumpIndex& index_;
  const Pattern pattern_;
  const By by_;
  std::vector<std::optional<bool>> by_op_;
  std::unordered_map<std::string_view, bool> by_type_;
};

}  // namespace tensorglass::debug
