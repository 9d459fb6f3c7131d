#include "formats/debug/tfdbg_summaries.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "formats/debug/tfdbg_values.h"
#include "formats/dtype.h"
#include "formats/tensor_decoder.h"

namespace tensorglass::tfdbg {
namespace {

constexpr std::array<std::string_view, 9> kModeNames = {
    "UNSPECIFIED",    "NO_TENSOR",   "CURT_HEALTH",
    "CONCISE_HEALTH", "FULL_HEALTH", "SHAPE",
    "FULL_NUMERICS",  "FULL_TENSOR", "REDUCE_INF_NAN_THREE_SLOTS"};
// Zero for a mode without a vector.
constexpr std::array<size_t, 9> kVectorLengths = {0, 0, 2, 5, 11, 10, 0, 0, 3};
constexpr uint64_t kHighestRank = 254;  // TensorFlow's own.

using Vector = std::array<double, 11>;

std::vector<double> ElementsOf(std::string_view message) {
  return RealValue(message).and_then(ElementsAsDoubles).value_or(std::vector<double>());
}

// Nearly every record of a dump comes through here, so the usual case allocates nothing.
bool ReadVector(Mode mode, std::string_view message, Vector& vector) {
  const size_t length = kVectorLengths[static_cast<size_t>(mode)];
  if (length == 0 || message.empty()) return false;
  const auto [dtype, content] = ViewTensor(message);
  if (dtype == kFloat64Type && content.size() == length * sizeof(double)) {
    std::memcpy(vector.data(), content.data(), content.size());
    return true;
  }
  const std::vector<double> elements = ElementsOf(message);
  if (elements.size() != length) return false;
  std::ranges::copy(elements, vector.begin());
  return true;
}

std::optional<uint64_t> AsCount(double number) {
  return number >= 0 && number < 0x1p63 ? std::optional(static_cast<uint64_t>(number)) : std::nullopt;
}

int64_t AsSize(double number) { return AsCount(number) ? static_cast<int64_t>(number) : -1; }

std::string AsTypeName(double number) { return AsSize(number) > 0 ? TypeName(AsSize(number)) : ""; }

Flaws FlawsOfCounts(const double* counts) {
  return (counts[0] != 0 ? flaws::kNegativeInfinity : 0) | (counts[1] != 0 ? flaws::kPositiveInfinity : 0) |
         (counts[2] != 0 ? flaws::kNan : 0);
}

// The size, and the counts of -Inf, +Inf and NaN.
TensorHealth HealthOfCounts(const double* counts) {
  return {.count = AsCount(counts[0]),
          .nan = AsCount(counts[3]),
          .negative_infinity = AsCount(counts[1]),
          .positive_infinity = AsCount(counts[2])};
}

std::optional<std::vector<int64_t>> ShapeOfRank(double rank, double size) {
  if (AsCount(rank).value_or(kHighestRank + 1) > kHighestRank) return std::nullopt;
  return std::vector<int64_t>(static_cast<size_t>(rank), rank == 1 ? AsSize(size) : -1);
}

void AddShapeVector(const Vector& vector, TensorFacts& facts) {
  constexpr size_t kMostSizes = 6;  // Of a higher rank, the last are kept.
  facts.dtype = AsTypeName(vector[1]);
  facts.health.count = AsCount(vector[3]);
  facts.shape = ShapeOfRank(vector[2], vector[3]);
  if (!facts.shape) return;
  const size_t kept = std::min(facts.shape->size(), kMostSizes);
  for (size_t i = 0; i < kept; ++i) (*facts.shape)[facts.shape->size() - kept + i] = AsSize(vector[4 + i]);
}

void AddFullHealth(const Vector& vector, TensorFacts& facts) {
  facts.dtype = AsTypeName(vector[2]);
  facts.shape = ShapeOfRank(vector[3], vector[4]);
  facts.health = HealthOfCounts(&vector[4]);
  facts.health.negative = AsCount(vector[8]);
  facts.health.zero = AsCount(vector[9]);
  facts.health.positive = AsCount(vector[10]);
}

std::optional<uint64_t> ZeroIf(bool is_zero) { return is_zero ? std::optional<uint64_t>(0) : std::nullopt; }

std::optional<double> IfFinite(double number) {
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::string OnlyWatchedBy(std::string_view debug_op) {
  return fmt::format("It was watched with {}, which keeps no values. Add DebugIdentity to `debug_ops`.",
                     debug_op);
}

}  // namespace

Mode ModeOf(int64_t number) {
  return number >= 0 && number < std::ssize(kModeNames) ? static_cast<Mode>(number) : Mode::kUnspecified;
}

std::string_view NameOf(Mode mode) { return kModeNames[static_cast<size_t>(mode)]; }

Flaws FlawsInMode(Mode mode, std::string_view message) {
  if (mode == Mode::kFullTensor) return FlawsOfValue(message);
  Vector vector{};
  if (mode == Mode::kShape || !ReadVector(mode, message, vector)) return flaws::kNotMeasured;
  if (mode == Mode::kCurtHealth) return vector[1] != 0 ? flaws::kUnspecified : 0;
  if (mode == Mode::kConciseHealth) return FlawsOfCounts(&vector[2]);
  return FlawsOfCounts(mode == Mode::kFullHealth ? &vector[5] : vector.data());
}

TensorFacts FactsInMode(Mode mode, std::string_view message) {
  if (mode == Mode::kFullTensor) {
    if (!message.empty()) return FactsOfValue(message);
    return {.no_value =
                "TensorFlow dumps no resources or variants, nor what `op_regex` or `tensor_dtypes` omit."};
  }
  TensorFacts facts{
      .no_value = fmt::format("The mode {} keeps no values. Dump with tensor_debug_mode=\"FULL_TENSOR\".",
                              NameOf(mode))};
  Vector vector{};
  if (!ReadVector(mode, message, vector)) return facts;
  if (mode == Mode::kShape) {
    AddShapeVector(vector, facts);
  } else if (mode == Mode::kFullHealth) {
    AddFullHealth(vector, facts);
  } else if (mode == Mode::kConciseHealth) {
    facts.health = HealthOfCounts(&vector[1]);
  } else {
    const bool is_curt = mode == Mode::kCurtHealth;
    facts.health.negative_infinity = ZeroIf(vector[is_curt ? 1 : 0] == 0);
    facts.health.positive_infinity = ZeroIf(vector[1] == 0);
    facts.health.nan = ZeroIf(vector[is_curt ? 1 : 2] == 0);
  }
  return facts;
}

TensorFacts FactsOfNumericSummary(std::string_view message) {
  constexpr size_t kFirstSize = 14;
  TensorFacts facts{.no_value = OnlyWatchedBy("DebugNumericSummary")};
  const std::vector<double> vector = ElementsOf(message);
  if (vector.size() < kFirstSize) return facts;
  facts.dtype = AsTypeName(vector[12]);
  if (vector[0] == 0) {
    facts.no_value = "It was not initialised when it was dumped. Run its variable's initialiser first.";
    return facts;
  }
  facts.shape.emplace();
  for (size_t i = kFirstSize; i < vector.size(); ++i) facts.shape->push_back(AsSize(vector[i]));
  facts.health = {.count = AsCount(vector[1]),
                  .nan = AsCount(vector[2]),
                  .negative_infinity = AsCount(vector[3]),
                  .positive_infinity = AsCount(vector[7]),
                  .negative = AsCount(vector[4]),
                  .zero = AsCount(vector[5]),
                  .positive = AsCount(vector[6]),
                  .min = IfFinite(vector[8]),
                  .max = IfFinite(vector[9]),
                  .mean = IfFinite(vector[10]),
                  .deviation = IfFinite(std::sqrt(vector[11]))};
  return facts;
}

TensorFacts FactsOfNanCount(std::string_view message) {
  TensorFacts facts{.no_value = OnlyWatchedBy("DebugNanCount")};
  if (const std::vector<double> vector = ElementsOf(message); vector.size() == 1)
    facts.health.nan = AsCount(vector[0]);
  return facts;
}

}  // namespace tensorglass::tfdbg
