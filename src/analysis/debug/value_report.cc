// Describes a slice's values, reduced to what a screen can show.
#include <algorithm>
#include <cmath>

#include "analysis/debug/slices.h"
#include "base/bytes.h"
#include "formats/debug/health_json.h"
#include "formats/debug/measure.h"
#include "formats/dtype.h"
#include "formats/tensor_decoder.h"

namespace tensorglass::debug {
namespace {

using Json = nlohmann::json;

constexpr size_t kBuckets = 64;
constexpr double kLargestExactInteger = 9007199254740992.0;

size_t DivideRoundingUp(size_t count, size_t parts) { return (count + parts - 1) / parts; }

Json DescribeHistogram(const std::vector<double>& values, const TensorHealth& health) {
  if (!health.min || !health.max) return {};
  // Halves, since the width of a range of doubles may be no double.
  const double half_width = *health.max / 2 - *health.min / 2;
  std::vector<uint64_t> counts(half_width > 0 ? kBuckets : 1);
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    const double share = half_width > 0 ? (value / 2 - *health.min / 2) / half_width : 0;
    ++counts[std::min(static_cast<size_t>(share * kBuckets), counts.size() - 1)];
  }
  return {{"min", *health.min}, {"max", *health.max}, {"counts", counts}};
}

// Whether `value` says more about a cell than `held` does.
bool StandsOut(double value, double held, double mean) {
  return !std::isnan(held) &&
         (std::isnan(value) || std::abs(value / 2 - mean / 2) > std::abs(held / 2 - mean / 2));
}

Json DescribeElement(const DenseTensor& tensor, size_t position, double value, bool is_integer) {
  if (!is_integer) return NumberToJson(value);
  if (std::abs(value) < kLargestExactInteger) return static_cast<int64_t>(value);
  const char* bytes = &tensor.content[position * sizeof(int64_t)];
  return value < 0 ? std::to_string(Load<int64_t>(bytes)) : std::to_string(Load<uint64_t>(bytes));
}

}  // namespace

Result<Json> DescribeValues(const DenseTensor& tensor, std::string_view slice, size_t most_rows,
                            size_t most_columns) {
  const Result<DenseTensor> part = Slice(tensor, slice);
  if (!part) return Failure(part.error());
  const std::vector<double> values = ElementsAsDoubles(*part).value();
  const TensorHealth health = MeasureHealth(values);
  const std::string dtype = TypeName(part->dtype);
  const bool is_integer = dtype.find("float") == std::string::npos;

  const size_t columns = values.empty() ? 0 : (part->shape.empty() ? 1 : part->shape.back());
  const size_t rows = columns == 0 ? 0 : values.size() / columns;
  const size_t row_bin = std::max<size_t>(1, DivideRoundingUp(rows, std::max<size_t>(1, most_rows)));
  const size_t column_bin = std::max<size_t>(1, DivideRoundingUp(columns, std::max<size_t>(1, most_columns)));
  const size_t height = DivideRoundingUp(rows, row_bin);
  const size_t width = DivideRoundingUp(columns, column_bin);

  std::vector<size_t> chosen(height * width, SIZE_MAX);  // The position that stands for each cell.
  const double mean = health.mean.value_or(0);
  for (size_t row = 0, position = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column, ++position) {
      size_t& held = chosen[row / row_bin * width + column / column_bin];
      if (held == SIZE_MAX || StandsOut(values[position], values[held], mean)) held = position;
    }
  }
  Json cells = Json::array();
  for (const size_t position : chosen)
    cells.push_back(DescribeElement(*part, position, values[position], is_integer));

  const bool has_nan = health.nan > 0U;
  const auto bad = std::ranges::find_if(
      values, [&](double value) { return has_nan ? std::isnan(value) : std::isinf(value); });
  return Json{{"shape", part->shape},
              {"dtype", dtype},
              {"health", HealthToJson(health)},
              {"histogram", DescribeHistogram(values, health)},
              {"first_bad", bad == values.end() ? Json() : Json(IndexAt(part->shape, bad - values.begin()))},
              {"rows", rows},
              {"columns", columns},
              {"row_bin", row_bin},
              {"column_bin", column_bin},
              {"height", height},
              {"width", width},
              {"cells", std::move(cells)},
              {"is_integer", is_integer}};
}

}  // namespace tensorglass::debug
