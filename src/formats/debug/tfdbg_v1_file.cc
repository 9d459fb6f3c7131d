#include "formats/debug/tfdbg_v1_file.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <protozero/pbf_writer.hpp>

#include "base/text.h"
#include "formats/debug/tfdbg_summaries.h"
#include "formats/debug/tfdbg_values.h"
#include "formats/record.h"
#include "formats/wire.h"

namespace tensorglass::tfdbg::v1 {
namespace {

constexpr uint32_t kGraphField = 4;
constexpr uint32_t kSummaryField = 5;
constexpr uint32_t kLogMessageField = 6;

// Calls `use` with one field of the file's event.
template <class Use>
auto WithField(const std::string& path, uint32_t field, const Use& use) -> decltype(use(std::string_view())) {
  const IoResult<std::string> event = ReadFilePart(path, 0, kLongestPayload);
  if (!event) return Failure(fmt::format("it cannot be read ({})", event.error().message()));
  return wire::Guarded([&]() -> decltype(use(std::string_view())) {
    const std::string_view bytes = wire::BytesField(*event, field);
    if (bytes.empty()) return Failure("it is cut off, or is not what tfdbg wrote");
    return use(bytes);
  });
}

// The plugin's JSON is searched rather than parsed, as that would take longer than reading the file.
uint64_t NumberIn(std::string_view json, std::string_view key, uint64_t otherwise) {
  const size_t at = json.find(key);
  if (at == std::string_view::npos) return otherwise;
  json.remove_prefix(at + key.size());
  json.remove_prefix(std::min(json.find_first_not_of("\": "), json.size()));
  return ParseNumber<uint64_t>(json.substr(0, json.find_first_not_of("0123456789"))).value_or(otherwise);
}

// Calls `use` with the file's place among its tensor's chunks, and its TensorProto.
template <class Use>
auto WithChunk(const std::string& path, const Use& use) {
  using Outcome = decltype(use(Chunk(), std::string_view()));
  return WithField(path, kSummaryField, [&](std::string_view summary) -> Outcome {
    const std::string_view value = wire::BytesField(summary, 1);
    const std::string_view tensor = wire::BytesField(value, 8);
    if (tensor.empty()) return Failure("it holds no tensor");
    const std::string_view json = wire::BytesField(wire::BytesField(wire::BytesField(value, 9), 1), 2);
    return use(Chunk{NumberIn(json, "chunkIndex", 0), std::max<uint64_t>(NumberIn(json, "numChunks", 1), 1)},
               tensor);
  });
}

// Each chunk has the whole tensor's type and shape, and a stretch of its bytes.
Result<std::string> JoinChunks(const std::string& folder, const std::vector<std::string>& files) {
  std::string message;
  std::map<uint64_t, std::string> stretches;
  uint64_t count = 0;
  for (const std::string& file : files) {
    const Result<void> read = WithChunk(JoinPath(folder, file), [&](Chunk chunk, std::string_view tensor) {
      if (message.empty()) message = tensor;
      if (chunk.count > 1) stretches[chunk.index] = ViewTensor(tensor).content;
      count = std::max(count, chunk.count);
      return Result<void>();
    });
    if (!read) return Failure(read.error());
  }
  if (count == 1) return message;
  if (stretches.size() != count)
    return Failure(fmt::format("only {} of its {} chunks are there", stretches.size(), count));
  std::string content;
  for (const auto& [index, stretch] : stretches) content += stretch;
  if (content.size() > kLongestPayload) return Failure("it is larger than 2 GiB");
  if (!content.empty()) protozero::pbf_writer(message).add_bytes(4, content);  // The last of a field counts.
  return message;
}

template <class Decode>
auto Decoded(const std::string& folder, const Watch& watch, const Decode& decode) {
  using Outcome = Result<decltype(decode(std::string_view()))>;
  return JoinChunks(folder, watch.files).and_then([&](const std::string& message) {
    return wire::Guarded([&] { return Outcome(tl::in_place, decode(message)); });
  });
}

TensorFacts FactsOf(DebugOp op, std::string_view message) {
  if (op == DebugOp::kIdentity) return FactsOfValue(message);
  return op == DebugOp::kNanCount ? FactsOfNanCount(message) : FactsOfNumericSummary(message);
}

Flaws FlawsBy(DebugOp op, std::string_view message) {
  if (op == DebugOp::kIdentity) return FlawsOfValue(message);
  const TensorHealth health = FactsOf(op, message).health;
  // Without NaN it may still hold Inf.
  if (op == DebugOp::kNanCount && health.nan.value_or(0) > 0) return flaws::kNan;
  return FlawsOf(health);
}

}  // namespace

Result<Chunk> ReadChunk(const std::string& path, DebugOp op) {
  return WithChunk(path, [&](Chunk chunk, std::string_view tensor) {
    if (chunk.count == 1) chunk.flaws = FlawsBy(op, tensor);
    return Result<Chunk>(chunk);
  });
}

Result<Flaws> ReadFlaws(const std::string& folder, const Watch& watch) {
  return Decoded(folder, watch, [&](std::string_view message) { return FlawsBy(watch.op, message); });
}

Result<TensorFacts> ReadFacts(const std::string& folder, const Watch& watch) {
  return Decoded(folder, watch, [&](std::string_view message) { return FactsOf(watch.op, message); });
}

Result<Result<DenseTensor>> ReadValue(const std::string& folder, const Watch& watch) {
  return Decoded(folder, watch, [&](std::string_view message) -> Result<DenseTensor> {
    if (watch.op == DebugOp::kIdentity) return RealValue(message);
    return Failure(FactsOf(watch.op, message).no_value);
  });
}

Result<std::string> ReadPartition(const std::string& path) {
  return WithField(path, kGraphField, [](std::string_view graph) { return Result<std::string>(graph); });
}

Result<std::string> ReadFetches(const std::string& path) {
  return WithField(path, kLogMessageField, [](std::string_view message) -> Result<std::string> {
    constexpr size_t kMostNamed = 5;
    const auto call = nlohmann::json::parse(wire::BytesField(message, 2), nullptr, false);
    if (!call.is_object()) return Failure("it does not describe a run");
    std::vector<std::string> names;
    for (const char* key : {"output_names", "target_nodes"}) {
      if (!call.contains(key)) continue;
      for (const nlohmann::json& name : call[key]) {
        if (name.is_string()) names.push_back(name);
      }
    }
    if (const size_t count = names.size(); count > kMostNamed) {
      names.resize(kMostNamed - 1);
      return fmt::format("{} and {} more", fmt::join(names, ", "), count - names.size());
    }
    return fmt::format("{}", fmt::join(names, ", "));
  });
}

}  // namespace tensorglass::tfdbg::v1
