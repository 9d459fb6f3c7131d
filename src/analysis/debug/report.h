// The answers that the page, the prompt and Python share. docs/api.md describes their keys. A failure names
// the cause and the fix.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "analysis/debug/root_cause.h"

namespace tensorglass::debug {

using Json = nlohmann::json;

// A dump, and what was made of it.
struct Case {
  const Dump& dump;
  const Verdict& verdict;
};

struct TensorQuery {
  std::optional<size_t> step;  // An index into the steps. All of them if empty.
  std::string name;            // Patterns.
  std::string type;
  bool only_bad = false;
  size_t offset = 0;
  size_t limit = 200;
  std::optional<TensorId> locate;  // The reply tells its position among the matches.
};

Json DescribeDump(const Case& subject);
Result<Json> ListTensors(const Case& subject, const TensorQuery& query);
Json DescribeTensor(const Case& subject, TensorId tensor);
// The line of a list, which is quick to make.
Json DescribeRow(const Case& subject, TensorId tensor);

// Null if nothing is at fault.
Json DescribeFirstBad(const Case& subject);
// The same as a few lines of text, with no line break at the end. It is safe for a terminal.
std::string ExplainFirstBad(const Case& subject);

// Tensors from `begin` to `end` in at most `bins` equal parts, each with its worst state.
Json DescribeTimeline(const Case& subject, TensorId begin, TensorId end, size_t bins);

// A file's lines, and for each the ops of the step that it called.
Result<Json> DescribeSource(const Case& subject, std::string_view file, size_t step);
Json ListSources(const Case& subject, size_t step);

// `name` is "node", "node:slot" or "#id". `occurrence` chooses among the executions of a node in a loop. By
// default that is the first at fault, which a root cause's name then means, or else the first.
Result<TensorId> FindTensor(const Case& subject, size_t step, std::string_view name,
                            std::optional<size_t> occurrence = std::nullopt);

}  // namespace tensorglass::debug
