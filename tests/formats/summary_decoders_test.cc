#include <cmath>
#include <limits>

#include <gmock/gmock.h>

#include "formats/histogram_decoder.h"
#include "formats/hparams_decoder.h"
#include "formats/media_decoder.h"
#include "formats/summaries/mesh.h"
#include "formats/tensor_decoder.h"
#include "support/events.h"

namespace tensorglass::test {
namespace {

using Form = SummaryValue::Form;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr int64_t kFloat = 1;
constexpr int64_t kDouble = 2;
constexpr int64_t kInt8 = 6;
constexpr int64_t kVariant = 21;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

SummaryValue ValueOf(Form form, std::string_view payload) { return {.form = form, .payload = payload}; }

std::string TensorOf(int64_t dtype, const std::vector<int64_t>& shape, const std::string& data) {
  std::string dims;
  for (const int64_t size : shape) dims += BytesField(2, IntField(1, size));
  return IntField(1, dtype) + BytesField(2, dims) + data;
}

std::string Strings(const std::vector<int64_t>& shape, const std::vector<std::string>& strings) {
  std::string data;
  for (const std::string& text : strings) data += BytesField(8, text);
  return TensorOf(kStringDataType, shape, data);
}

std::string Doubles(uint32_t field, const std::vector<double>& numbers) {
  std::string packed;
  for (const double number : numbers) packed += Raw(number);
  return BytesField(field, packed);
}

std::string Buckets(double least, double greatest, const std::vector<double>& limits,
                    const std::vector<double>& counts) {
  return DoubleField(1, least) + DoubleField(2, greatest) + Doubles(6, limits) + Doubles(7, counts);
}

Result<DenseTensor> Dense(const std::string& tensor) {
  return DecodeDenseTensor(ValueOf(Form::kTensor, tensor));
}

std::vector<double> Elements(const std::string& tensor) {
  return Dense(tensor).and_then(ElementsAsDoubles).value();
}

std::vector<HistogramBucket> BucketsOf(Form form, const std::string& payload) {
  return DecodeHistogram(ValueOf(form, payload)).value().buckets;
}

template <class T>
std::string ErrorOf(const Result<T>& result) {
  return result ? "no error" : result.error();
}

Result<HparamsRecord> Hparams(const std::string& content) {
  const std::string summary = BytesField(1, BytesField(9, BytesField(1, BytesField(2, content))));
  return DecodeHparams({.payload = summary}, 0);
}

std::string Entry(const std::string& name, const std::string& value) {
  return BytesField(1, BytesField(1, name) + BytesField(2, value));
}

TEST(TensorDecoder, ReadsRawContentAndListsPackedOrNot) {
  const std::string raw = Raw(1.5F) + Raw(-2.0F);
  for (const std::string& data :
       {BytesField(4, raw), BytesField(5, raw), FloatField(5, 1.5) + FloatField(5, -2)}) {
    EXPECT_THAT(Elements(TensorOf(kFloat, {2, 1}, data)), ElementsAre(1.5, -2));
  }
  EXPECT_THAT(Elements(TensorOf(kInt8, {2}, BytesField(7, Varint(-3) + Varint(4)))), ElementsAre(-3, 4));
}

TEST(TensorDecoder, FillsUpAShortListAsTensorFlowDoes) {
  EXPECT_THAT(Elements(TensorOf(kDouble, {3}, Doubles(6, {1, 2}))), ElementsAre(1, 2, 2));
  EXPECT_THAT(Elements(TensorOf(kDouble, {7}, Doubles(6, {1, 2}))), ElementsAre(1, 2, 2, 2, 2, 2, 2));
  EXPECT_THAT(Elements(TensorOf(kDouble, {2}, "")), ElementsAre(0, 0));
  EXPECT_THAT(Dense(Strings({2}, {"a"})).value().strings, ElementsAre("a", "a"));
}

TEST(TensorDecoder, RefusesAShapeThatItsElementsDoNotFit) {
  constexpr int64_t kHuge = int64_t{1} << 32;
  for (const std::string& tensor :
       {TensorOf(kFloat, {2}, BytesField(4, Raw(1.0F))), TensorOf(kFloat, {1}, BytesField(5, "abc")),
        TensorOf(kDouble, {1}, Doubles(6, {1, 2})), TensorOf(kFloat, {-1}, ""),
        TensorOf(kFloat, {kHuge, kHuge}, ""), TensorOf(kFloat, {1 << 30}, ""), Strings({1 << 30}, {"a"}),
        Strings({1 << 30, 0}, {}), Strings({1}, {"a", "b"}), Strings(std::vector<int64_t>(99, 1), {"a"})}) {
    EXPECT_THAT(ErrorOf(Dense(tensor)), HasSubstr("do not fit its shape"));
  }
}

TEST(TensorDecoder, NamesATypeThatIsWrong) {
  EXPECT_THAT(ErrorOf(Dense(TensorOf(kVariant, {}, ""))), HasSubstr("variant"));
  EXPECT_THAT(ErrorOf(DecodeStringTensor(ValueOf(Form::kTensor, FloatTensor(1)))), HasSubstr("float32"));
  EXPECT_THAT(ErrorOf(DecodeDenseTensor({})), HasSubstr("no tensor"));
}

TEST(HistogramDecoder, ZerosAndOnesKeepTheGapBetweenThem) {
  EXPECT_THAT(BucketsOf(Form::kHistogram, Buckets(0, 1, {0, 1e-12, 0.99, 1.09, 1e308}, {0, 7, 0, 3, 0})),
              ElementsAre(FieldsAre(0, 1e-12, 7), FieldsAre(1e-12, 0.99, 0), FieldsAre(0.99, 1, 3)));
}

TEST(HistogramDecoder, DrawsTheOuterEdgesInToTheValues) {
  EXPECT_THAT(BucketsOf(Form::kHistogram, Buckets(-4, 9, {0, 1e308}, {1, 2})),
              ElementsAre(FieldsAre(-4, 0, 1), FieldsAre(0, 9, 2)));
  EXPECT_THAT(BucketsOf(Form::kHistogram, Buckets(2, 2, {1, 3}, {0, 5})), ElementsAre(FieldsAre(2, 2, 5)));
}

TEST(HistogramDecoder, IgnoresBoundsThatAreNanOrOutsideTheirBuckets) {
  for (const double bound : {std::nan(""), 0.0, 50.0}) {
    EXPECT_THAT(BucketsOf(Form::kHistogram, Buckets(bound, bound, {1, 2, 3}, {0, 4, 5})),
                ElementsAre(FieldsAre(1, 2, 4), FieldsAre(2, 3, 5)));
  }
  EXPECT_THAT(BucketsOf(Form::kHistogram, Buckets(NAN, NAN, {1}, {4})),
              ElementsAre(FieldsAre(-kInfinity, 1, 4)));
}

TEST(HistogramDecoder, ReadsUnpackedListsAndSums) {
  const std::string message = DoubleField(4, 8) + DoubleField(5, 9) + DoubleField(6, 1) + DoubleField(7, 2);
  EXPECT_THAT(DecodeHistogram(ValueOf(Form::kHistogram, message)).value(),
              FieldsAre(ElementsAre(FieldsAre(0, 0, 2)), 8.0, 9.0));
}

TEST(HistogramDecoder, ReadsTheRowsOfATensor) {
  EXPECT_THAT(BucketsOf(Form::kTensor, TensorOf(kDouble, {2, 3}, Doubles(4, {1, 1, 0, 1, 1, 6}))),
              ElementsAre(FieldsAre(1, 1, 0), FieldsAre(1, 1, 6)));
}

TEST(HistogramDecoder, MayHaveNoBuckets) {
  EXPECT_THAT(BucketsOf(Form::kTensor, TensorOf(kDouble, {0, 3}, "")), IsEmpty());
  EXPECT_THAT(BucketsOf(Form::kHistogram, Buckets(0, 0, {1, 2}, {0, 0})), IsEmpty());
}

TEST(HistogramDecoder, SaysWhatIsMalformed) {
  const auto error = [](Form form, const std::string& payload) {
    return ErrorOf(DecodeHistogram(ValueOf(form, payload)));
  };
  EXPECT_THAT(error(Form::kHistogram, Buckets(0, 1, {1, 2}, {3})), HasSubstr("2 and 1"));
  EXPECT_THAT(error(Form::kHistogram, BytesField(6, "abc")), HasSubstr("well-formed"));
  EXPECT_THAT(error(Form::kTensor, TensorOf(kDouble, {3, 2}, "")), HasSubstr("shape is [3, 2]"));
  EXPECT_THAT(error(Form::kTensor, Strings({1, 3}, {"a"})), HasSubstr("holds string"));
}

TEST(MediaDecoder, AnImageMessageHasItsHeightFirstAndATensorItsWidth) {
  const std::string message = IntField(1, 8) + IntField(2, 12) + BytesField(4, "GIF89a");
  EXPECT_THAT(DecodeImages(ValueOf(Form::kImage, message)).value(),
              ElementsAre(FieldsAre("GIF89a", "gif", 12, 8)));
  EXPECT_THAT(
      DecodeImages(ValueOf(Form::kTensor, Strings({5}, {"12", "8", "\xff\xd8\xff", "RIFF1234WEBP", "RIFF"})))
          .value(),
      ElementsAre(FieldsAre("\xff\xd8\xff", "jpeg", 12, 8), FieldsAre("RIFF1234WEBP", "webp", 12, 8),
                  FieldsAre("RIFF", "", 12, 8)));
}

TEST(MediaDecoder, AnImageTensorNeedsASizeButNoImage) {
  EXPECT_THAT(DecodeImages(ValueOf(Form::kTensor, Strings({2}, {"1", "1"}))).value(), IsEmpty());
  for (const std::string& tensor : {Strings({1}, {"1"}), Strings({3}, {"1", "x", "BM"})}) {
    EXPECT_THAT(ErrorOf(DecodeImages(ValueOf(Form::kTensor, tensor))), HasSubstr("width and a height"));
  }
}

TEST(MediaDecoder, ReadsClipsWithAndWithoutLabels) {
  const auto clips = [](Form form, const std::string& payload) {
    return DecodeAudio(ValueOf(form, payload));
  };
  EXPECT_THAT(clips(Form::kAudio, BytesField(4, "a")).value(), ElementsAre(FieldsAre("a", "")));
  EXPECT_THAT(clips(Form::kTensor, Strings({1, 2}, {"a", "b"})).value(), ElementsAre(FieldsAre("a", "b")));
  EXPECT_THAT(clips(Form::kTensor, Strings({2}, {"a", "b"})).value(),
              ElementsAre(FieldsAre("a", ""), FieldsAre("b", "")));
  EXPECT_THAT(ErrorOf(clips(Form::kTensor, Strings({1, 3}, {"a"}))), HasSubstr("[1, 3]"));
}

TEST(MeshDecoder, RefusesMoreRowsThanCanBeDrawn) {
  const auto decode = [](int64_t rows) {
    const std::string tensor = TensorOf(kInt8, {1, rows, 3}, BytesField(4, std::string(rows * 3, '\0')));
    return ErrorOf(DecodeMeshTensor(ValueOf(Form::kTensor, tensor)));
  };
  EXPECT_EQ(decode(1 << 23), "no error");
  EXPECT_THAT(decode((1 << 23) + 1), HasSubstr("at most 8388608"));
}

TEST(HparamsDecoder, KeepsEachValuesType) {
  const std::string list = BytesField(1, DoubleField(2, 0.5)) + BytesField(1, BytesField(3, "\""));
  const std::string start = Entry("flag", IntField(4, 0)) + Entry("number", DoubleField(2, 0)) +
                            Entry("text", BytesField(3, "\xff")) + Entry("null", IntField(1, 0)) +
                            Entry("nested", BytesField(5, Entry("k", BytesField(6, list))));
  const HparamValues expected = {{"flag", false},
                                 {"number", 0.0},
                                 {"text", std::string("\\xff")},
                                 {"null", std::monostate()},
                                 {"nested", std::string(R"({"k": [0.5, "\""]})")}};
  EXPECT_EQ(Hparams(BytesField(3, start)).value().values, expected);
}

TEST(HparamsDecoder, ReadsAnExperimentsMetrics) {
  const std::string experiment = BytesField(5, BytesField(1, BytesField(1, "group") + BytesField(2, "loss")));
  const std::vector<MetricInfo> metrics = Hparams(BytesField(2, experiment)).value().experiment.metrics;
  ASSERT_EQ(metrics.size(), 1);
  EXPECT_THAT(metrics[0].name, FieldsAre("group", "loss"));
}

TEST(HparamsDecoder, RefusesEndlessNesting) {
  std::string value;
  for (int depth = 0; depth < 1000; ++depth) value = BytesField(6, BytesField(1, value));
  EXPECT_FALSE(Hparams(BytesField(3, Entry("deep", value))));
}

// Under the sanitizers this also shows that nothing is read out of bounds.
TEST(SummaryDecoders, NoCutOrChangedByteMakesOneThrow) {
  const std::vector<std::string> samples = {
      Buckets(0, 1, {1, 2}, {3, 4}), TensorOf(kDouble, {1, 3}, Doubles(6, {1, 2, 3})),
      TensorOf(kInt8, {2}, BytesField(7, Varint(-3) + Varint(4))), Strings({2, 2}, {"1", "2", "BM", "RIFF"}),
      BytesField(3, Entry("a", BytesField(6, BytesField(1, IntField(4, 1)))))};
  const auto decode_all = [](const std::string& bytes) {
    int decoded = static_cast<int>(Hparams(bytes).has_value());
    for (const Form form : {Form::kTensor, Form::kHistogram, Form::kImage, Form::kAudio}) {
      const SummaryValue value = ValueOf(form, bytes);
      decoded += static_cast<int>(DecodeHistogram(value).has_value()) +
                 static_cast<int>(DecodeImages(value).has_value()) +
                 static_cast<int>(DecodeAudio(value).has_value());
    }
    return decoded;
  };
  for (const std::string& sample : samples) {
    EXPECT_EQ(decode_all(sample.substr(0, sample.size() - 1)), 0);
    for (size_t at = 0; at < sample.size(); ++at) {
      EXPECT_NO_THROW(decode_all(sample.substr(0, at)));
      for (const char byte : {'\x00', '\x07', '\x7f', '\xff'}) {
        EXPECT_NO_THROW(decode_all(std::string(sample).replace(at, 1, 1, byte)));
      }
    }
  }
}

}  // namespace
}  // namespace tensorglass::test
