#include "formats/scalar.h"

#include <cmath>
#include <limits>

#include <gtest/gtest.h>

#include "support/events.h"

namespace tensorglass::test {
namespace {

std::optional<double> Decode(int dtype, const std::string& fields) {
  const std::string tensor = IntField(1, dtype) + fields;
  const std::optional<Scalar> scalar = DecodeScalar({.form = SummaryValue::Form::kTensor, .payload = tensor});
  return scalar ? std::optional(scalar->value) : std::nullopt;
}

std::string Shape(std::initializer_list<int64_t> sizes) {
  std::string dims;
  for (const int64_t size : sizes) dims += BytesField(2, size != 0 ? IntField(1, size) : "");
  return BytesField(2, dims);
}

TEST(Scalar, ReadsEachIntegerCodedTypeFromContentAndFromItsList) {
  struct Case {
    int dtype;
    size_t bytes;
    uint32_t list;
    int64_t stored;
    double expected;
  };
  const std::vector<Case> cases = {
      {3, 4, 7, -2147483648, -2147483648.0},
      {4, 1, 7, 255, 255},
      {5, 2, 7, -32768, -32768},
      {6, 1, 7, -128, -128},
      {9, 8, 10, -9007199254740992, -9007199254740992.0},
      {10, 1, 11, 1, 1},
      {11, 1, 7, -3, -3},
      {12, 1, 7, 200, 200},
      {13, 4, 7, -70000, -70000},
      {14, 2, 13, 0xC049, -3.140625},
      {15, 2, 7, -300, -300},
      {16, 2, 7, 60000, 60000},
      {17, 2, 7, 65535, 65535},
      {19, 2, 13, 0x3555, 0.333251953125},
      {19, 2, 13, 0x0001, 0x1p-24},
      {19, 2, 13, 0xFC00, -std::numeric_limits<double>::infinity()},
      {22, 4, 16, 4294967295, 4294967295.0},
      {23, 8, 17, INT64_MIN, 0x1p63},
      {29, 1, 7, -8, -8},
      {30, 1, 7, 15, 15},
      {31, 1, 7, -2, -2},
      {32, 1, 7, 3, 3},
      {103, 4, 7, 5, 5},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.dtype);
    EXPECT_EQ(Decode(c.dtype, BytesField(4, Raw(c.stored).substr(0, c.bytes))), c.expected);
    EXPECT_EQ(Decode(c.dtype, IntField(c.list, c.stored)), c.expected);
    EXPECT_EQ(Decode(c.dtype, BytesField(c.list, Varint(c.stored))), c.expected);
  }
}

TEST(Scalar, ReadsFloatsAndDoublesInEveryEncoding) {
  for (const std::string& fields :
       {BytesField(4, Raw(0.1F)), FloatField(5, 0.1F), BytesField(5, Raw(0.1F))}) {
    EXPECT_EQ(Decode(1, fields), double{0.1F});
  }
  for (const std::string& fields : {BytesField(4, Raw(0.1)), DoubleField(6, 0.1), BytesField(6, Raw(0.1))}) {
    EXPECT_EQ(Decode(2, fields), 0.1);
  }
}

TEST(Scalar, ReadsTheLargestValueAndTheNanOfEachFloat8) {
  const auto decode = [](int dtype, uint8_t bits) {
    return Decode(dtype, BytesField(18, Raw(bits))).value();
  };
  EXPECT_EQ(decode(24, 0x7B), 57344);
  EXPECT_EQ(decode(25, 0xFE), -448);
  EXPECT_EQ(decode(26, 0x7F), 240);
  EXPECT_EQ(decode(27, 0x7F), 30);
  EXPECT_EQ(decode(28, 0x7F), 57344);
  EXPECT_TRUE(std::isinf(decode(24, 0x7C)));
  EXPECT_TRUE(std::isnan(decode(24, 0x7D)));
  EXPECT_TRUE(std::isnan(decode(25, 0x7F)));
  EXPECT_TRUE(std::isnan(decode(26, 0x80)));
}

TEST(Scalar, TakesOneElementOfAnyRankAndAnEmptyListAsZero) {
  EXPECT_EQ(Decode(1, Shape({1, 1}) + FloatField(5, 2)), 2);
  EXPECT_EQ(Decode(1, Shape({})), 0);
}

TEST(Scalar, RefusesWhatIsNotOneRealNumber) {
  EXPECT_FALSE(Decode(1, Shape({2}) + FloatField(5, 2)));
  EXPECT_FALSE(Decode(1, Shape({0})));
  EXPECT_FALSE(Decode(1, FloatField(5, 1) + FloatField(5, 2)));
  EXPECT_FALSE(Decode(3, BytesField(7, Varint(1) + Varint(2))));
  EXPECT_FALSE(Decode(2, BytesField(4, Raw(1.0F))));
  EXPECT_FALSE(Decode(7, BytesField(8, "text")));
  EXPECT_FALSE(Decode(8, BytesField(4, Raw(1.0))));
  EXPECT_FALSE(Decode(1, "\x22\x7f"));
}

}  // namespace
}  // namespace tensorglass::test
