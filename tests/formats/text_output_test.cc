#include "formats/text_output.h"

#include <bit>
#include <cmath>
#include <cstdlib>
#include <random>

#include <gtest/gtest.h>

namespace tensorglass::test {
namespace {

std::string Json(double value) {
  std::string out;
  AppendJsonDouble(out, value);
  return out;
}

TEST(TextOutput, DoublesReadBackExactly) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const auto value = std::bit_cast<double>(random());
    if (!std::isfinite(value)) continue;
    ASSERT_EQ(std::strtod(Json(value).c_str(), nullptr), value);
  }
}

TEST(TextOutput, DoublesNeverReadAsIntegers) {
  EXPECT_EQ(Json(3), "3.0");
  EXPECT_EQ(Json(-0.0), "-0.0");
  EXPECT_EQ(Json(1e22), "1e+22");
  EXPECT_EQ(Json(NAN), R"("NaN")");
  EXPECT_EQ(Json(-INFINITY), R"("-Infinity")");
}

TEST(TextOutput, NamesStayText) {
  EXPECT_EQ(JsonString("a\"\n\xff"), R"("a\"\n\\xff")");
  EXPECT_EQ(CsvField("a,\"b\""), R"("a,""b""")");
  EXPECT_EQ(CsvField("a;=1"), R"("a;=1")");
  for (const std::string formula : {"=1", "+1", "-1", "@a", "\t=1", " =1"}) {
    EXPECT_EQ(DefuseFormula(formula), "'" + formula);
  }
  EXPECT_EQ(DefuseFormula("lr=1"), "lr=1");
}

}  // namespace
}  // namespace tensorglass::test
