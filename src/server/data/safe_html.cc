#include "server/data/safe_html.h"

#include <md4c-html.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"

namespace tensorglass::data_routes {
namespace {

constexpr auto kElements = std::to_array<std::string_view>(
    {"a",  "blockquote", "br", "code", "em",     "h1",    "h2",    "h3", "h4", "h5",    "h6", "hr", "img",
     "li", "ol",         "p",  "pre",  "strong", "table", "tbody", "td", "th", "thead", "tr", "ul"});
constexpr size_t kDeepestElement = 200;
constexpr std::string_view kSpaces = " \t\r\n\f";

constexpr unsigned kDialect = MD_FLAG_TABLES | MD_FLAG_PERMISSIVEATXHEADERS;
constexpr size_t kLongestMarkdown = size_t{1} << 20;

bool IsAlphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

std::string Lowered(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lowered;
}

bool Skip(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

void SkipSpaces(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
}

std::string_view TakeBefore(std::string_view& text, std::string_view stops) {
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(taken.size());
  return taken;
}

// `text` follows an ampersand.
bool ContinuesEntity(std::string_view text) {
  Skip(text, "#");
  const auto end = std::ranges::find_if_not(text, IsAlphanumeric);
  return end != text.begin() && end != text.end() && *end == ';';
}

void AppendText(std::string& out, std::string_view text, bool is_attribute) {
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool is_markup = c == '<' || c == '>' || (c == '"' && is_attribute) ||
                           (c == '&' && !ContinuesEntity(text.substr(i + 1)));
    if (is_markup) {
      out += EscapeHtml(text.substr(i, 1));
    } else {
      out += c;
    }
  }
}

bool IsHarmlessUrl(std::string_view url) {
  const std::string start = Lowered(TakeBefore(url, "/?#"));
  // An entity could spell a scheme, or its colon. The last two would be written as entities.
  return start.find_first_of(":&>\"") == std::string::npos || start.starts_with("http:") ||
         start.starts_with("https:") || start.starts_with("mailto:");
}

bool IsAllowedAttribute(std::string_view element, std::string_view name, std::string_view value) {
  if (element == "a") return name == "title" || (name == "href" && IsHarmlessUrl(value));
  return element == "img" && (name == "title" || name == "alt" || (name == "src" && IsHarmlessUrl(value)));
}

// Like all reading of a tag, it ends at the next `<`, which keeps the whole linear.
std::optional<std::string_view> TakeAttributeValue(std::string_view& text) {
  SkipSpaces(text);
  if (!Skip(text, "=")) return "";
  SkipSpaces(text);
  for (const std::string_view stops : {"\"<", "'<"}) {
    const std::string_view quote = stops.substr(0, 1);
    if (!Skip(text, quote)) continue;
    const std::string_view value = TakeBefore(text, stops);
    return Skip(text, quote) ? std::optional(value) : std::nullopt;
  }
  return TakeBefore(text, " \t\r\n\f<>");
}

struct Tag {
  std::string name;
  std::map<std::string, std::string_view> attributes;
  bool is_closing = false;
  std::string_view rest;  // What follows the tag.
};

// `text` follows a `<`. Empty unless it goes on as the tag of an allowed element.
std::optional<Tag> ReadTag(std::string_view text) {
  Tag tag{.is_closing = Skip(text, "/")};
  tag.name = Lowered(TakeBefore(text, " \t\r\n\f/<>"));
  if (!std::ranges::binary_search(kElements, std::string_view(tag.name))) return std::nullopt;
  for (SkipSpaces(text); !Skip(text, ">") && !Skip(text, "/>"); SkipSpaces(text)) {
    const std::string name = Lowered(TakeBefore(text, " \t\r\n\f/<>="));
    const std::optional<std::string_view> value = TakeAttributeValue(text);
    if (name.empty() || !value) return std::nullopt;
    if (IsAllowedAttribute(tag.name, name, *value)) tag.attributes.emplace(name, *value);
  }
  tag.rest = text;
  return tag;
}

void CloseDownTo(size_t depth, std::vector<std::string>& open, std::string& out) {
  for (; open.size() > depth; open.pop_back()) out += fmt::format("</{}>", open.back());
}

void AppendTag(const Tag& tag, std::vector<std::string>& open, std::string& out) {
  if (tag.is_closing) {
    const auto opened = std::find(open.rbegin(), open.rend(), tag.name);
    if (opened != open.rend()) CloseDownTo(open.rend() - opened - 1, open, out);
  } else if (open.size() < kDeepestElement) {
    out += '<' + tag.name;
    for (const auto& [name, value] : tag.attributes) {
      out += fmt::format(" {}=\"", name);
      AppendText(out, value, true);
      out += '"';
    }
    out += '>';
    if (tag.name != "br" && tag.name != "hr" && tag.name != "img") open.push_back(tag.name);
  }
}

bool IsTableRule(std::string_view line) {
  return line.find('|') != std::string_view::npos &&
         line.find_first_not_of("|:- \r") == std::string_view::npos && !line.starts_with("    ");
}

// md4c before 0.5 wants three dashes under each of a table's headings, and people write `|-|-|`.
std::string WithLongTableRules(std::string_view markdown) {
  std::string out;
  bool is_fenced = false;
  bool follows_heading = false;
  bool is_in_table = false;
  while (!markdown.empty()) {
    const std::string_view line = TakeUntil(markdown, '\n');
    std::string_view start = line;
    SkipSpaces(start);
    if (start.starts_with("```") || start.starts_with("~~~")) is_fenced = !is_fenced;
    const bool is_rule = follows_heading && !is_in_table && IsTableRule(line);
    for (const char c : line) out.append(is_rule && c == '-' && !out.ends_with('-') ? 3 : 1, c);
    out += '\n';
    is_in_table = is_rule || (is_in_table && !start.empty());
    follows_heading = !is_fenced && line.find('|') != std::string_view::npos;
  }
  return out;
}

// A wide table's missing cells are filled in and a link's definition is repeated, so a short text can make
// gigabytes. md_html cannot be stopped, and so the text is parsed once before, on a budget.
bool IsAffordable(std::string_view markdown) {
  constexpr int64_t kGrowth = 16;
  constexpr int64_t kAllowance = 1 << 16;
  int64_t budget = kAllowance + kGrowth * std::ssize(markdown);
  static constexpr auto kSpend = [](void* left, int64_t cost) {
    return (*static_cast<int64_t*>(left) -= cost) < 0 ? -1 : 0;
  };
  MD_PARSER parser{};
  parser.flags = kDialect;
  parser.enter_block = [](MD_BLOCKTYPE, void*, void* left) { return kSpend(left, 4); };
  parser.enter_span = [](MD_SPANTYPE type, void* detail, void* left) {
    if (type == MD_SPAN_A) {
      const auto* link = static_cast<const MD_SPAN_A_DETAIL*>(detail);
      return kSpend(left, int64_t{link->href.size} + link->title.size);
    }
    if (type != MD_SPAN_IMG) return 0;
    const auto* image = static_cast<const MD_SPAN_IMG_DETAIL*>(detail);
    return kSpend(left, int64_t{image->src.size} + image->title.size);
  };
  parser.leave_block = [](MD_BLOCKTYPE, void*, void*) { return 0; };
  parser.leave_span = [](MD_SPANTYPE, void*, void*) { return 0; };
  parser.text = [](MD_TEXTTYPE, const MD_CHAR*, MD_SIZE, void*) { return 0; };
  return md_parse(markdown.data(), static_cast<MD_SIZE>(markdown.size()), &parser, &budget) == 0 &&
         budget >= 0;
}

// md4c escapes quotes in text too. TensorBoard does not, and scripts parse the JSON that was logged there.
std::string WithPlainQuotes(std::string_view sanitized) {
  std::string out;
  while (!sanitized.empty()) {
    out += TakeBefore(sanitized, "<&");
    if (Skip(sanitized, "&quot;")) {
      out += '"';
    } else if (Skip(sanitized, "&")) {
      out += '&';
    } else {
      out += TakeBefore(sanitized, ">");
    }
  }
  return out;
}

}  // namespace

std::string SanitizeHtml(std::string_view html) {
  constexpr std::string_view kCommentEnd = "-->";
  const char* const last_comment_end = html.data() + (html.rfind(kCommentEnd) + 1);  // Or the start.
  std::string out;
  std::vector<std::string> open;
  for (AppendText(out, TakeBefore(html, "<"), false); Skip(html, "<");
       AppendText(out, TakeBefore(html, "<"), false)) {
    if (html.starts_with("!--") && html.data() < last_comment_end) {
      html.remove_prefix(html.find(kCommentEnd) + kCommentEnd.size());
    } else if (const std::optional<Tag> tag = ReadTag(html)) {
      AppendTag(*tag, open, out);
      html = tag->rest;
    } else {
      out += "&lt;";
    }
  }
  CloseDownTo(0, open, out);
  return out;
}

std::string MarkdownToSafeHtml(std::string_view markdown) {
  std::string text = EscapeInvalidUtf8(markdown);
  std::erase(text, '\0');
  if (text.empty()) return "";
  const std::string source = WithLongTableRules(text);
  if (text.size() > kLongestMarkdown || !IsAffordable(source)) return "<pre>" + EscapeHtml(text) + "</pre>";
  std::string html;
  const auto append = [](const MD_CHAR* piece, MD_SIZE size, void* out) {
    static_cast<std::string*>(out)->append(piece, size);
  };
  md_html(source.data(), static_cast<MD_SIZE>(source.size()), append, &html, kDialect,
          MD_HTML_FLAG_VERBATIM_ENTITIES);
  if (html.ends_with('\n')) html.pop_back();
  return WithPlainQuotes(SanitizeHtml(html));
}

}  // namespace tensorglass::data_routes
