// Describes single tensors, and finds them.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/debug/frames.h"
#include "analysis/debug/op_filter.h"
#include "analysis/debug/report.h"
#include "base/text.h"
#include "formats/debug/health_json.h"
#include "live/json.h"

namespace tensorglass::debug {
namespace {

using live::TextOrNull;

constexpr size_t kLongestList = 200;

Json DescribeFrame(const Dump& dump, const StackFrame& frame) {
  const std::vector<std::string>* lines = dump.Source(frame.file);
  const bool has_line = lines != nullptr && frame.line >= 1 && frame.line <= std::ssize(*lines);
  return {{"file", frame.file},
          {"line", frame.line},
          {"function", frame.function},
          {"text", has_line ? Json((*lines)[frame.line - 1]) : Json()},
          {"is_user", IsUsersFile(frame.file)},
          {"has_source", lines != nullptr}};
}

Json DescribeRows(const Case& subject, const std::vector<TensorId>& tensors) {
  Json rows = Json::array();
  for (size_t i = 0; i < std::min(tensors.size(), kLongestList); ++i)
    rows.push_back(DescribeRow(subject, tensors[i]));
  return rows;
}

// Keeps its origin, and the part around the tensor itself.
std::vector<TensorId> Shorten(std::vector<TensorId> path, TensorId tensor) {
  const ptrdiff_t surplus = std::ranges::find(path, tensor) - path.begin() - ptrdiff_t{kLongestList / 2};
  if (path.size() > kLongestList && surplus > 0) path.erase(path.begin() + 1, path.begin() + 1 + surplus);
  return path;
}

std::vector<TensorId> ExecutionsOf(const DumpIndex& index, size_t step, std::string_view node,
                                   uint16_t slot) {
  std::vector<TensorId> found;
  for (TensorId id = index.steps[step].begin; id < index.steps[step].end; ++id) {
    const DumpedTensor& tensor = index.tensors[id];
    if (tensor.slot == slot && index.ops[tensor.op].name == node) found.push_back(id);
  }
  return found;
}

size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  for (size_t j = 0; j < row.size(); ++j) row[j] = j;
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string DescribeMissing(const DumpIndex& index, const DumpedStep& step, std::string_view name,
                            std::string_view node) {
  constexpr size_t kMostSuggestions = 3;
  constexpr size_t kFarthestSlip = 2;
  std::vector<std::string> near;
  for (TensorId id = step.begin; id < step.end && near.size() < kMostSuggestions && !node.empty(); ++id) {
    const std::string& other = index.ops[index.tensors[id].op].name;
    const bool is_as_long = std::abs(std::ssize(other) - std::ssize(node)) <= ptrdiff_t{kFarthestSlip};
    if (other.find(node) == std::string::npos && (!is_as_long || EditDistance(other, node) > kFarthestSlip))
      continue;
    const std::string full = fmt::format("{}:{}", other, index.tensors[id].slot);
    if (std::ranges::count(near, full) == 0) near.push_back(full);
  }
  const std::string fix = near.empty() ? "List its tensors to see their names."
                                       : fmt::format("Did you mean {}?", fmt::join(near, " or "));
  return EscapeInvalidUtf8(fmt::format("Step {} has no tensor \"{}\". {}", step.number, name, fix));
}

}  // namespace

Json DescribeRow(const Case& subject, TensorId tensor) {
  const DumpIndex& index = subject.dump.index();
  const DumpedTensor& traced = index.tensors[tensor];
  const DumpedOp& op = index.ops[traced.op];
  const Result<TensorFacts> read = subject.dump.Facts(tensor);
  const TensorFacts facts = read ? *read : TensorFacts{.no_value = read.error()};
  const size_t step = StepOf(index, tensor);
  return {{"id", tensor},
          {"name", fmt::format("{}:{}", op.name, traced.slot)},
          {"node", op.name},
          {"slot", traced.slot},
          {"op", op.type},
          {"pass", kPassNames[static_cast<size_t>(op.pass)]},
          {"device", TextOrNull(op.device)},
          {"step", index.steps[step].number},
          {"step_index", step},
          {"shape", facts.shape ? Json(*facts.shape) : Json()},
          {"dtype", TextOrNull(facts.dtype)},
          {"flaws", FlawsToJson(traced.flaws)},
          {"is_measured", traced.flaws != flaws::kNotMeasured},
          {"blame", kBlameNames[static_cast<size_t>(subject.verdict.blame[tensor])]},
          {"health", HealthToJson(facts.health)},
          {"has_value", facts.no_value.empty()},
          {"no_value", TextOrNull(facts.no_value)},
          {"is_held", facts.is_held}};
}

Json DescribeTensor(const Case& subject, TensorId tensor) {
  const Dump& dump = subject.dump;
  const DumpIndex& index = dump.index();
  Json json = DescribeRow(subject, tensor);

  Json& inputs = json["inputs"] = Json::array();
  for (const OpInput& input : dump.Inputs(tensor))
    inputs.push_back(input.tensor ? DescribeRow(subject, *input.tensor)
                                  : Json{{"id", {}}, {"name", input.name}});
  json["consumers"] = DescribeRows(subject, ConsumersOf(dump, tensor));

  const std::vector<StackFrame> stack = dump.Stack(tensor);
  Json& frames = json["stack"] = Json::array();
  for (const StackFrame& frame : stack) frames.push_back(DescribeFrame(dump, frame));
  const std::optional<StackFrame> source = FindUsersFrame(stack);
  json["source"] = source ? DescribeFrame(dump, *source) : Json();

  const std::vector<TensorId> path = PathThrough(dump, subject.verdict, tensor);
  json["path"] = DescribeRows(subject, Shorten(path, tensor));
  json["path_length"] = path.size();

  const DumpedTensor& traced = index.tensors[tensor];
  const std::vector<TensorId> namesakes =
      ExecutionsOf(index, StepOf(index, tensor), index.ops[traced.op].name, traced.slot);
  json["occurrence"] = std::ranges::find(namesakes, tensor) - namesakes.begin();
  json["occurrences"] = namesakes.size();
  return json;
}

Result<Json> ListTensors(const Case& subject, const TensorQuery& query) {
  const DumpIndex& index = subject.dump.index();
  if (query.step && *query.step >= index.steps.size())
    return Failure(fmt::format("This dump has only {}.", CountOf(index.steps.size(), "step")));
  const Result<Pattern> name = Pattern::Compile(query.name);
  const Result<Pattern> type = Pattern::Compile(query.type);
  if (!name || !type) return Failure(name ? type.error() : name.error());
  OpFilter names(index, *name, OpFilter::By::kName);
  OpFilter types(index, *type, OpFilter::By::kType);
  // Names are shown with their slots, so people search for them so.
  const bool has_slot = query.name.find(':') != std::string::npos;
  const auto matches_name = [&](const DumpedTensor& tensor) {
    if (!has_slot) return names.Matches(tensor.op);
    return name->Matches(fmt::format("{}:{}", index.ops[tensor.op].name, tensor.slot));
  };

  Json rows = Json::array();
  Json located;
  size_t total = 0;
  const size_t end = query.step ? index.steps[*query.step].end : index.tensors.size();
  for (TensorId id = query.step ? index.steps[*query.step].begin : 0; id < end; ++id) {
    const DumpedTensor& tensor = index.tensors[id];
    if (query.only_bad && !subject.verdict.IsAtFault(id)) continue;
    if (!types.Matches(tensor.op) || !matches_name(tensor)) continue;
    if (id == query.locate) located = total;
    if (total++ >= query.offset && rows.size() < query.limit) rows.push_back(DescribeRow(subject, id));
  }
  return Json{{"total", total}, {"offset", query.offset}, {"tensors", std::move(rows)}, {"located", located}};
}

Result<TensorId> FindTensor(const Case& subject, size_t step, std::string_view name,
                            std::optional<size_t> occurrence) {
  const DumpIndex& index = subject.dump.index();
  if (step >= index.steps.size())
    return Failure(fmt::format("This dump has only {}.", CountOf(index.steps.size(), "step")));
  if (const auto id = name.starts_with('#') ? ParseNumber<uint64_t>(name.substr(1)) : std::nullopt) {
    if (*id < index.tensors.size()) return static_cast<TensorId>(*id);
    return Failure(fmt::format("There is no tensor {}: this dump has {}, counted from 0.", name,
                               CountOf(index.tensors.size(), "tensor")));
  }
  std::string_view node = name;
  std::vector<TensorId> found = ExecutionsOf(index, step, node, 0);
  if (const size_t colon = name.rfind(':'); found.empty() && colon != std::string_view::npos) {
    if (const std::optional<uint16_t> slot = ParseNumber<uint16_t>(name.substr(colon + 1))) {
      node = name.substr(0, colon);
      found = ExecutionsOf(index, step, node, *slot);
    }
  }
  if (found.empty()) return Failure(DescribeMissing(index, index.steps[step], name, node));
  if (!occurrence) {
    const auto bad = std::ranges::find_if(found, [&](TensorId id) { return subject.verdict.IsAtFault(id); });
    return bad == found.end() ? found.front() : *bad;
  }
  if (*occurrence < found.size()) return found[*occurrence];
  return Failure(fmt::format("{} has {} in this step, counted from 0, so none is number {}.", name,
                             CountOf(found.size(), "execution"), *occurrence));
}

}  // namespace tensorglass::debug
