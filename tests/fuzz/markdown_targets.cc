// Logged Markdown and HTML, as TensorBoard's routes render them.
#include <string>

#include <re2/re2.h>

#include "fuzz/inputs.h"
#include "server/data/safe_html.h"

namespace tensorglass::fuzz {
namespace {

// As a browser reads it, or stricter: an entity may stand for any letter.
bool MayRunScript(std::string_view url) {
  static const RE2 kHarmless("(?is)(https?|mailto):.*|[^:&/?#]*([/?#].*)?", RE2::Latin1);
  return !RE2::FullMatch(url, kHarmless);
}

// Written apart from the sanitiser, so that it does not share its mistakes.
void RequireSafeHtml(std::string_view html) {
  static const RE2 kTag(
      "</?(?:a|blockquote|br|code|em|h[1-6r]|img|li|ol|p|pre|strong|table|tbody|t[dhr]|thead|ul)"
      R"re((?: alt="[^"<>]*")?(?: (?:href|src)="([^"<>]*)")?(?: title="[^"<>]*")?>)re",
      RE2::Latin1);
  for (size_t at = html.find('<'); at != std::string_view::npos; at = html.find('<', at + 1)) {
    std::string url;
    Require(RE2::FullMatch(html.substr(at, html.find('>', at) - at + 1), kTag, &url),
            "only allowed elements and attributes are left");
    Require(!MayRunScript(url), "no address runs a script");
  }
}

void FuzzMarkdown(std::string_view text) {
  RequireSafeHtml(data_routes::SanitizeHtml(text));
  RequireSafeHtml(data_routes::MarkdownToSafeHtml(text));
}

Seeds MarkdownSeeds() {
  return {
      "# A *b* **c** `d`\n\n> 1. [e](https://a.example/?a&b \"t\") ![f][g]\n\n[g]: javascript:x\n",
      "| a | b |\n|-|:-:|\n| \"1\" | &amp; &#65; |\n\n```\n|a|\n|-|\n```\n",
      "<A HREF = 'java&#115;cript:x' title=t onclick=\"x\"><img src=/a alt=\"'\"/><!-- c --></a><script>"};
}

FUZZ_TARGET(markdown, FuzzMarkdown, MarkdownSeeds);

}  // namespace
}  // namespace tensorglass::fuzz
