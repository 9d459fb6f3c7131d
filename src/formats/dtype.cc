#include "formats/dtype.h"

#include <array>
#include <bit>
#include <cctype>
#include <cmath>
#include <limits>
#include <string_view>

namespace tensorglass {
namespace {

constexpr uint32_t kIntListField = 7;
constexpr uint32_t kInt64ListField = 10;
constexpr uint32_t kBoolListField = 11;
constexpr uint32_t kHalfListField = 13;
constexpr uint32_t kUint32ListField = 16;
constexpr uint32_t kUint64ListField = 17;

double FromFloat(uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
double FromDouble(uint64_t bits) { return std::bit_cast<double>(bits); }
double FromBfloat16(uint64_t bits) { return FromFloat(bits << 16); }
double FromBool(uint64_t bits) { return bits != 0 ? 1 : 0; }

template <int kBits>
double FromSigned(uint64_t bits) {
  return static_cast<double>(static_cast<int64_t>(bits << (64 - kBits)) >> (64 - kBits));
}

template <int kBits>
double FromUnsigned(uint64_t bits) {
  return static_cast<double>(bits << (64 - kBits) >> (64 - kBits));
}

// How a small float spends bit patterns on values that are not finite.
enum class Specials { kIeee, kAllOnesIsNan, kNegativeZeroIsNan };

template <int kExponentBits, int kMantissaBits, int kBias, Specials kSpecials>
double FromSmallFloat(uint64_t bits) {
  constexpr int kTopExponent = (1 << kExponentBits) - 1;
  constexpr int kTopMantissa = (1 << kMantissaBits) - 1;
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  const int mantissa = static_cast<int>(bits & kTopMantissa);
  const int exponent = static_cast<int>(bits >> kMantissaBits & kTopExponent);
  const double sign = (bits >> (kExponentBits + kMantissaBits) & 1) != 0 ? -1 : 1;

  if constexpr (kSpecials == Specials::kIeee) {
    if (exponent == kTopExponent)
      return mantissa == 0 ? sign * std::numeric_limits<double>::infinity() : kNan;
  } else if constexpr (kSpecials == Specials::kAllOnesIsNan) {
    if (exponent == kTopExponent && mantissa == kTopMantissa) return kNan;
  } else {
    if (sign < 0 && exponent == 0 && mantissa == 0) return kNan;
  }
  if (exponent == 0) return sign * std::ldexp(mantissa, 1 - kBias - kMantissaBits);
  return sign * std::ldexp(mantissa + kTopMantissa + 1, exponent - kBias - kMantissaBits);
}

constexpr std::array<std::string_view, kLastDataType + 1> kEnumNames = {"invalid",
                                                                        "float",
                                                                        "double",
                                                                        "int32",
                                                                        "uint8",
                                                                        "int16",
                                                                        "int8",
                                                                        "string",
                                                                        "complex64",
                                                                        "int64",
                                                                        "bool",
                                                                        "qint8",
                                                                        "quint8",
                                                                        "qint32",
                                                                        "bfloat16",
                                                                        "qint16",
                                                                        "quint16",
                                                                        "uint16",
                                                                        "complex128",
                                                                        "half",
                                                                        "resource",
                                                                        "variant",
                                                                        "uint32",
                                                                        "uint64",
                                                                        "float8_e5m2",
                                                                        "float8_e4m3fn",
                                                                        "float8_e4m3fnuz",
                                                                        "float8_e4m3b11fnuz",
                                                                        "float8_e5m2fnuz",
                                                                        "int4",
                                                                        "uint4",
                                                                        "int2",
                                                                        "uint2",
                                                                        "float4_e2m1fn"};

}  // namespace

std::string TypeName(int64_t dtype) {
  const bool is_reference = dtype > kReferenceOffset;
  const int64_t base = is_reference ? dtype - kReferenceOffset : dtype;
  if (base < 0 || base > kLastDataType) return "dtype " + std::to_string(dtype);
  std::string name(kEnumNames[base]);
  if (name == "float") name = "float32";
  if (name == "double") name = "float64";
  if (name == "half") name = "float16";
  return is_reference ? name + "_ref" : name;
}

std::string TypeEnumName(int64_t dtype) {
  std::string name = "DT_";
  for (const char c : kEnumNames.at(dtype)) name += static_cast<char>(std::toupper(c));
  return name;
}

std::optional<NumberType> FindNumberType(int64_t dtype) {
  switch (dtype > kReferenceOffset ? dtype - kReferenceOffset : dtype) {
    case 1:
      return NumberType{4, kFloatListField, FromFloat};
    case 2:
      return NumberType{8, kDoubleListField, FromDouble};
    case 3:   // int32
    case 13:  // qint32
      return NumberType{4, kIntListField, FromSigned<32>};
    case 4:   // uint8
    case 12:  // quint8
      return NumberType{1, kIntListField, FromUnsigned<8>};
    case 5:   // int16
    case 15:  // qint16
      return NumberType{2, kIntListField, FromSigned<16>};
    case 6:   // int8
    case 11:  // qint8
      return NumberType{1, kIntListField, FromSigned<8>};
    case 9:
      return NumberType{8, kInt64ListField, FromSigned<64>};
    case 10:
      return NumberType{1, kBoolListField, FromBool};
    case 14:
      return NumberType{2, kHalfListField, FromBfloat16};
    case 16:  // quint16
    case 17:  // uint16
      return NumberType{2, kIntListField, FromUnsigned<16>};
    case 19:  // half
      return NumberType{2, kHalfListField, FromSmallFloat<5, 10, 15, Specials::kIeee>};
    case 22:
      return NumberType{4, kUint32ListField, FromUnsigned<32>};
    case 23:
      return NumberType{8, kUint64ListField, FromUnsigned<64>};
    case 24:  // float8_e5m2
      return NumberType{1, kFloat8ListField, FromSmallFloat<5, 2, 15, Specials::kIeee>};
    case 25:  // float8_e4m3fn
      return NumberType{1, kFloat8ListField, FromSmallFloat<4, 3, 7, Specials::kAllOnesIsNan>};
    case 26:  // float8_e4m3fnuz
      return NumberType{1, kFloat8ListField, FromSmallFloat<4, 3, 8, Specials::kNegativeZeroIsNan>};
    case 27:  // float8_e4m3b11fnuz
      return NumberType{1, kFloat8ListField, FromSmallFloat<4, 3, 11, Specials::kNegativeZeroIsNan>};
    case 28:  // float8_e5m2fnuz
      return NumberType{1, kFloat8ListField, FromSmallFloat<5, 2, 16, Specials::kNegativeZeroIsNan>};
    case 29:
      return NumberType{1, kIntListField, FromSigned<4>};
    case 30:
      return NumberType{1, kIntListField, FromUnsigned<4>};
    case 31:
      return NumberType{1, kIntListField, FromSigned<2>};
    case 32:
      return NumberType{1, kIntListField, FromUnsigned<2>};
    default:
      return std::nullopt;
  }
}

}  // namespace tensorglass
