#include "analysis/graph/graph_source.h"

#include <filesystem>

#include <fmt/format.h>

#include "base/hash.h"
#include "formats/function_trace.h"
#include "formats/graph_def.h"
#include "formats/keras_model.h"
#include "formats/text/graph_file.h"

namespace tensorglass {

std::string GraphSource::Id() const {
  const std::string_view kind = kGraphFormatNames[static_cast<size_t>(format)];
  if (is_file()) return fmt::format("{}:{}", kind, name);
  return fmt::format("{}:{}:{}{}", kind, run->name().size(), run->name(), name);
}

uint64_t GraphSource::OwnStamp() const {
  return CombineHashes(std::hash<std::string>()(blob.Key()), run ? run->graph_stamp() : 0);
}

std::string GraphSource::Version() const {
  return fmt::format("{:x}", CombineHashes(OwnStamp(), jobs_stamp.value_or(0)));
}

std::string GraphSource::Folder() const {
  return run ? run->path() : std::filesystem::path(blob.path).parent_path().string();
}

Result<Graph> GraphSource::Decode() const {
  return blob.Read().and_then([this](std::string_view bytes) {
    switch (format) {
      case GraphFormat::kGraphDef:
        return DecodeGraphDef(bytes);
      case GraphFormat::kMetaGraph:
        return DecodeMetaGraphDef(bytes);
      case GraphFormat::kKeras:
        return DecodeKerasModel(bytes);
      case GraphFormat::kFunction:
        return DecodeTracedFunction(bytes, function_index);
      case GraphFormat::kFile:
        break;
    }
    return DecodeGraphFile(bytes);
  });
}

}  // namespace tensorglass
