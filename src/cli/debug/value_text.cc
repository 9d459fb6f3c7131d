#include "cli/debug/value_text.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/debug/tensor_text.h"
#include "formats/dtype.h"
#include "formats/tensor_decoder.h"

namespace tensorglass::cli::prompt {
namespace {

constexpr size_t kMostValuesUnasked = 1000;
constexpr int64_t kEdgeValues = 3;
constexpr size_t kHistogramRows = 16;

std::string Repeat(std::string_view text, size_t times) {
  std::string repeated;
  for (size_t i = 0; i < times; ++i) repeated += text;
  return repeated;
}

// Lays values out as NumPy does. The first pass finds the widest, and the second prints.
class ArrayText {
 public:
  ArrayText(Screen& screen, const DenseTensor& tensor, bool wants_all)
      : screen_(screen),
        tensor_(tensor),
        type_(TypeName(tensor.dtype)),
        values_(Must(ElementsAsDoubles(tensor))),
        is_abridged_(!wants_all && values_.size() > kMostValuesUnasked) {}

  void Show() {
    if (values_.empty()) {
      screen_.Line("[]");
      return;
    }
    Walk(0, 0);
    is_measuring_ = false;
    Walk(0, 0);
    screen_.PaintedLine(line_);
    if (is_abridged_) screen_.Line("Add -a for every value, or a slice such as [0, :10].", Ink::kFaint);
  }

 private:
  template <class Integer>
  std::string Exactly(size_t at) const {
    Integer value = 0;
    std::memcpy(&value, tensor_.content.data() + (at * sizeof(value)), sizeof(value));
    return fmt::format("{}", value);
  }

  std::string TextAt(size_t at) const {
    const double value = values_[at];
    if (std::isnan(value)) return "nan";
    if (type_ == "int64") return Exactly<int64_t>(at);
    if (type_ == "uint64") return Exactly<uint64_t>(at);
    if (type_ == "bool") return value != 0 ? "True" : "False";
    if (type_ == "float32") return fmt::format("{}", static_cast<float>(value));
    const bool is_coarse = type_ != "float64" && type_.find("float") != std::string::npos;
    return is_coarse ? fmt::format("{:.5g}", value) : fmt::format("{}", value);
  }

  void Add(std::string_view text, Ink ink = Ink::kPlain) {
    if (is_measuring_) return;
    line_ += screen_.Paint(text, ink);
    column_ += text.size();
  }

  void Break(size_t indent) {
    if (is_measuring_) return;
    screen_.PaintedLine(line_);
    line_.assign(indent, ' ');
    column_ = indent;
  }

  void Separate(size_t axis) {
    const size_t rank = tensor_.shape.size();
    if (axis + 1 == rank && column_ + 1 + widest_ + rank <= width_) {
      Add(" ");
      return;
    }
    if (axis + 2 < rank) Break(0);
    Break(axis + 1);
  }

  // `position` counts the parts that the axes before this one cut the tensor into.
  void Walk(size_t axis, size_t position) {
    if (IsInterrupted()) throw CommandError("Stopped.");
    if (axis == tensor_.shape.size()) {
      const std::string text = TextAt(position);
      widest_ = std::max(widest_, text.size());
      Add(fmt::format("{:>{}}", text, widest_), std::isfinite(values_[position]) ? Ink::kPlain : Ink::kRed);
      return;
    }
    const int64_t size = tensor_.shape[axis];
    Add("[");
    for (int64_t index = 0; index < size; ++index) {
      if (index > 0) Separate(axis);
      if (is_abridged_ && index == kEdgeValues && size > 2 * kEdgeValues) {
        Add("...");
        Separate(axis);
        index = size - kEdgeValues;
      }
      Walk(axis + 1, (position * size) + index);
    }
    Add("]");
  }

  Screen& screen_;
  const DenseTensor& tensor_;
  std::string type_;
  std::vector<double> values_;
  bool is_abridged_;
  size_t width_ = screen_.width();
  bool is_measuring_ = true;
  size_t widest_ = 0;
  std::string line_;
  size_t column_ = 0;
};

}  // namespace

void ShowArray(Screen& screen, const DenseTensor& tensor, bool wants_all) {
  ArrayText(screen, tensor, wants_all).Show();
}

void ShowFigures(Screen& screen, const Json& health) {
  using Figures = std::vector<std::pair<const char*, const char*>>;
  const Figures counts = {{"count", "Total"},           {"nan", "NaN"},   {"negative_infinity", "-Inf"},
                          {"negative", "Negative"},     {"zero", "Zero"}, {"positive", "Positive"},
                          {"positive_infinity", "+Inf"}};
  const Figures statistics = {{"min", "Min"}, {"max", "Max"}, {"mean", "Mean"}, {"std", "Std"}};
  for (const Figures& figures : {counts, statistics}) {
    std::vector<TextTable::Column> columns;
    std::vector<std::string> cells;
    for (const auto& [key, heading] : figures) {
      columns.push_back({heading, true});
      cells.push_back(FigureText(health.at(key)));
    }
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    TextTable table(columns);
    table.AddRow(cells);
    ShowTable(screen, table, std::array{Ink::kPlain});
  }
}

void ShowHistogram(Screen& screen, const Json& histogram) {
  if (histogram.is_null()) {
    screen.Line("There is no finite value to draw a histogram of.");
    return;
  }
  const std::vector<uint64_t> fine = histogram.at("counts");
  const double low = histogram.at("min");
  const double high = histogram.at("max");
  const size_t joined = low == high ? fine.size() : (fine.size() + kHistogramRows - 1) / kHistogramRows;
  std::vector<uint64_t> counts((fine.size() + joined - 1) / joined);
  for (size_t bin = 0; bin < fine.size(); ++bin) counts[bin / joined] += fine[bin];
  const auto edge = [&](size_t row) {
    return std::lerp(low, high,
                     std::min(1.0, static_cast<double>(row * joined) / static_cast<double>(fine.size())));
  };
  constexpr size_t kLongestBar = 40;
  const uint64_t most = std::max<uint64_t>(1, std::ranges::max(counts));
  for (size_t row = 0; row < counts.size(); ++row) {
    const std::string bar = Repeat("█", ((counts[row] * kLongestBar) + most - 1) / most);
    screen.Line(fmt::format("{:>11.4g} to {:<11.4g}│{} {}", edge(row), edge(row + 1), bar, counts[row]));
  }
}

void ShowHeatMap(Screen& screen, const Json& values) {
  constexpr std::array<std::string_view, 5> kShades = {"··", "░░", "▒▒", "▓▓", "██"};
  const Json& health = values.at("health");
  const double low = health.at("min").is_number() ? health.at("min").get<double>() : 0;
  const double high = health.at("max").is_number() ? health.at("max").get<double>() : 0;
  const auto paint = [&](const Json& cell) {
    if (cell == "NaN") return screen.Paint("NN", Ink::kRed);
    if (cell == "Infinity" || cell == "-Infinity")
      return screen.Paint(cell == "Infinity" ? "++" : "--", Ink::kRed);
    const double value = cell.is_string() ? std::strtod(TextOf(cell).c_str(), nullptr) : cell.get<double>();
    // Halved, since the range of two doubles need not be one.
    const double share = low / 2 < high / 2 ? ((value / 2) - (low / 2)) / ((high / 2) - (low / 2)) : 0;
    return std::string(
        kShades[static_cast<size_t>(std::clamp(share * kShades.size(), 0.0, kShades.size() - 1.0))]);
  };
  const size_t width = values.at("width");
  const size_t height = values.at("height");
  const size_t row_bin = values.at("row_bin");
  for (size_t row = 0; row < height; ++row) {
    std::string line = screen.Paint(fmt::format("{:>6} ", row * row_bin), Ink::kFaint);
    for (size_t column = 0; column < width; ++column)
      line += paint(values.at("cells").at((row * width) + column));
    screen.PaintedLine(line);
  }
  screen.Line(fmt::format("{:.4g} {} {:.4g}   NN NaN   ++ +Inf   -- -Inf", low, fmt::join(kShades, ""), high),
              Ink::kFaint);
  if (row_bin > 1 || values.at("column_bin") > 1) {
    screen.Line(fmt::format("Each cell shows the most extreme of {} x {} values.", row_bin,
                            values.at("column_bin").dump()),
                Ink::kFaint);
  }
}

}  // namespace tensorglass::cli::prompt
