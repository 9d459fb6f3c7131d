#include "base/pattern.h"

#include <gtest/gtest.h>

namespace tensorglass {
namespace {

bool Matches(const std::string& pattern, std::string_view name) {
  return Pattern::Compile(pattern).value().Matches(name);
}

TEST(PatternTest, IsSearchedForAnywhereUnlessAnchored) {
  EXPECT_TRUE(Matches("", "loss"));
  EXPECT_TRUE(Matches("attn/mask", "block/attn/mask_1"));
  EXPECT_TRUE(Matches(R"(^block\d+/(q|k)$)", "block12/k"));
  EXPECT_FALSE(Matches("^loss$", "loss/log"));
  EXPECT_FALSE(Matches("Log", "log"));
}

// A matcher that backtracks would take some 2^200 steps.
TEST(PatternTest, EndsOnNestedRepeats) { EXPECT_FALSE(Matches("^(a+)+$", std::string(200, 'a') + "b")); }

TEST(PatternTest, RefusesWhatItCannotRunSafely) {
  for (const std::string& text :
       {std::string("("), std::string(R"((a)\1)"), std::string("(a{1000}){1000}"), std::string(3000, '(')})
    EXPECT_FALSE(Pattern::Compile(text)) << text;
}

}  // namespace
}  // namespace tensorglass
