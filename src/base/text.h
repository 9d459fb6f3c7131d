#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace tensorglass {

// Replaces each byte that is not part of valid UTF-8 by `\xNN`.
std::string EscapeInvalidUtf8(std::string_view text);

// Also escapes control characters, so that a name cannot command a terminal.
std::string EscapeForTerminal(std::string_view text);

std::string EscapeHtml(std::string_view text);

// A total order on names in which digits compare as numbers: "run2" comes before "run10".
bool NaturalLess(std::string_view left, std::string_view right);

// Removes and returns what comes before the first separator, and drops the separator.
std::string_view TakeUntil(std::string_view& text, char separator);

// Empty unless all of the text is one number that fits.
template <class T>
std::optional<T> ParseNumber(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

// "1 file", "2 files".
std::string CountOf(uint64_t count, std::string_view noun);

struct StringHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

// Can be searched with a string_view.
template <class T>
using StringMap = std::unordered_map<std::string, T, StringHash, std::equal_to<>>;

}  // namespace tensorglass
