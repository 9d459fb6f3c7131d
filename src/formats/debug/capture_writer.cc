#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <map>
#include <random>
#include <tuple>

#include <fmt/format.h>

#include "base/bytes.h"
#include "base/crc32c.h"
#include "base/text.h"
#include "formats/debug/capture_file.h"
#include "formats/debug/capture_layout.h"
#include "formats/debug/health_json.h"
#include "storage/write_all.h"

namespace tensorglass {
namespace {

using Json = nlohmann::json;

// A model's ops share most of their frames, so each is stored once.
class FrameTable {
 public:
  Json Refer(const std::vector<StackFrame>& stack) {
    Json positions = Json::array();
    for (const StackFrame& frame : stack) {
      const auto [entry, is_new] =
          known_.try_emplace({frame.file, frame.line, frame.function}, known_.size());
      if (is_new) frames_.push_back({EscapeInvalidUtf8(frame.file), frame.line, frame.function});
      positions.push_back(entry->second);
    }
    return positions;
  }

  const Json& frames() const { return frames_; }

 private:
  std::map<std::tuple<std::string_view, int64_t, std::string_view>, size_t> known_;
  Json frames_ = Json::array();
};

Json EncodeTensor(const CapturedTensor& tensor, uint64_t& values_end) {
  const TensorFacts& facts = tensor.facts;
  Json json = {{"shape", facts.shape ? Json(*facts.shape) : Json()},
               {"dtype", facts.dtype},
               {"flaws", tensor.flaws == flaws::kNotMeasured ? Json() : FlawsToJson(tensor.flaws)},
               {"health", HealthToJson(facts.health)}};
  if (tensor.type == 0) {
    json["no_value"] = facts.no_value;
    json["is_held"] = facts.is_held;
    return json;
  }
  json["value"] = {{"type", tensor.type},
                   {"offset", values_end},
                   {"size", tensor.bytes.size()},
                   {"checksum", Crc32c(tensor.bytes)}};
  values_end += tensor.bytes.size();
  return json;
}

Json EncodeIndex(const StepCapture& capture) {
  FrameTable frames;
  uint64_t values_end = 0;
  Json ops = Json::array();
  for (const CapturedOp& execution : capture.ops) {
    Json inputs = Json::array();
    for (const OpInput& input : execution.inputs)
      inputs.push_back(input.tensor ? Json(*input.tensor) : Json(input.name));
    Json outputs = Json::array();
    for (const CapturedTensor& tensor : execution.outputs)
      outputs.push_back(EncodeTensor(tensor, values_end));
    ops.push_back({{"name", execution.op.name},
                   {"type", execution.op.type},
                   {"device", execution.op.device},
                   {"pass", kPassNames[static_cast<size_t>(execution.op.pass)]},
                   {"stack", frames.Refer(execution.stack)},
                   {"inputs", std::move(inputs)},
                   {"outputs", std::move(outputs)}});
  }
  Json sources = Json::object();
  for (const auto& [file, text] : capture.sources) sources[EscapeInvalidUtf8(file)] = text;
  return {
      {"mode", capture.mode},
      {"framework", capture.framework},
      {"allow", {{"ops", capture.allowance.ops}, {"negative_infinity", capture.allowance.negative_infinity}}},
      {"notes", capture.notes},
      {"ops", std::move(ops)},
      {"frames", frames.frames()},
      {"sources", std::move(sources)}};
}

void AppendSection(std::string& out, const Json& json) {
  const std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  AppendBytes<uint64_t>(out, text.size());
  AppendBytes(out, Crc32c(text));
  out += text;
}

IoResult<void> WriteContents(const Descriptor& file, const StepCapture& capture) {
  constexpr size_t kBatchSize = size_t{1} << 20;
  std::string batch(capture_layout::kMagic);
  AppendSection(batch, {{"version", capture_layout::kVersion},
                        {"step", capture.step},
                        {"label", capture.label},
                        {"wall_time", capture.wall_time},
                        {"reason", capture.reason}});
  AppendSection(batch, EncodeIndex(capture));
  const auto write = [&](std::string_view bytes) { return WriteAll(file, bytes); };
  for (const CapturedOp& execution : capture.ops) {
    for (const CapturedTensor& tensor : execution.outputs) {
      if (tensor.type == 0) continue;
      if (batch.size() + tensor.bytes.size() <= kBatchSize) {
        batch += tensor.bytes;
        continue;
      }
      if (auto written = write(batch).and_then([&] { return write(tensor.bytes); }); !written) return written;
      batch.clear();
    }
  }
  return write(batch);
}

}  // namespace

IoResult<void> WriteCapture(const std::string& path, const StepCapture& capture) {
  std::error_code ignored;  // Opening the file tells of it.
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  const std::string draft = fmt::format("{}.{:08x}.tmp", path, std::random_device()());
  IoResult<void> written;
  {
    const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file.valid()) return LastIoError();
    written = WriteContents(file, capture);
  }
  if (written && std::rename(draft.c_str(), path.c_str()) != 0) written = LastIoError();
  if (!written) unlink(draft.c_str());
  return written;
}

}  // namespace tensorglass
