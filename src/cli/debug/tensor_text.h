// How the commands choose and word tensors.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/debug/report.h"
#include "cli/debug/arguments.h"
#include "cli/debug/screen.h"
#include "cli/text_table.h"

namespace tensorglass::cli::prompt {

using debug::Json;

inline constexpr std::string_view kBadFilter = "has_inf_or_nan";
inline constexpr std::array<std::string_view, 4> kSortKeys = {"timestamp", "dump_size", "op_type",
                                                              "tensor_name"};

const std::string& NodeOf(const DumpIndex& index, TensorId tensor);
// "node:slot"
std::string NameOf(const DumpIndex& index, TensorId tensor);

// Reads -f, -fenn, -n and -t, as `lt` takes them.
class TensorFilter {
 public:
  TensorFilter(const Arguments& arguments, bool has_name_and_type);

  std::vector<TensorId> Apply(const debug::Case& subject, size_t step) const;

 private:
  bool only_bad_;
  std::optional<Pattern> excluded_;
  Pattern name_;
  Pattern type_;
};

// A library's file from its package on. Another's is left whole.
std::string ShortPath(const std::string& file);

// These take the engine's JSON, and give nothing for a null.
std::string TextOf(const Json& text);
std::string FigureText(const Json& number);
std::string ShapeText(const Json& shape);
// "2 NaN, 1 -Inf", "finite" or "not measured".
std::string HealthText(const Json& row);
// The name, op, type, shape and health of a row on one line.
std::string Headline(const Json& row);
Ink InkOf(const Json& row);

// `inks` has one for each row.
void ShowTable(Screen& screen, const TextTable& table, std::span<const Ink> inks);
void ShowRows(Screen& screen, const std::vector<Json>& rows);
// With the number of tensors, and of those at fault.
void ShowStep(Screen& screen, const debug::Case& subject, size_t step);

}  // namespace tensorglass::cli::prompt
