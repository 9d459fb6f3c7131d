#include "formats/text/graph_file.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "formats/graph_def.h"
#include "formats/keras_model.h"
#include "formats/text/text_proto.h"

namespace tensorglass {
namespace {

struct Container {
  GraphMessage message;
  Result<Graph> (*decode)(std::string_view);
  std::array<std::string_view, 3> first_fields;  // What its text can start with.
};

constexpr std::array kContainers = {
    Container{GraphMessage::kGraphDef, DecodeGraphDef, {"node", "versions", "library"}},
    Container{GraphMessage::kMetaGraphDef, DecodeMetaGraphDef, {"meta_info_def", "graph_def", "saver_def"}},
    Container{GraphMessage::kSavedModel, DecodeSavedModel, {"saved_model_schema_version", "meta_graphs"}},
};

struct ForeignFormat {
  std::string_view magic;
  std::string_view reason;
};

constexpr std::array kForeignFormats = {
    ForeignFormat{"PK\x03\x04", "it is a zip archive, as .keras and .pt files are; a .keras file's config.json can be opened once unpacked"},
    ForeignFormat{"\x89HDF", "it is an HDF5 file; save the model's to_json() instead"},
    ForeignFormat{"\x1f\x8b", "it is compressed with gzip; unpack it with `gunzip`"},
    ForeignFormat{"\xff\xfe", "it is UTF-16 text; save it as UTF-8"},
    ForeignFormat{"version https://git-lfs", "it is a Git LFS pointer; fetch the file with `git lfs pull`"},
};

// Without the space and comments that it starts with.
std::string_view SkipPreamble(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
    if (!text.starts_with('#')) return text;
    TakeUntil(text, '\n');
  }
}

}  // namespace

Result<Graph> DecodeGraphFile(std::string_view bytes) {
  if (bytes.empty()) return Failure("it is empty");
  for (const ForeignFormat& format : kForeignFormats) {
    if (bytes.starts_with(format.magic)) return Failure(std::string(format.reason));
  }
  // Binary comes first: its first bytes can pass for a line break and a brace or a comment.
  for (const Container& container : kContainers) {
    if (Result<Graph> graph = container.decode(bytes)) return graph;
  }

  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  const std::string_view text = bytes.substr(bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  const std::string_view start = SkipPreamble(text);
  if (start.starts_with('{')) return DecodeKerasModel(start);
  const std::string_view first_field = start.substr(0, start.find_first_of(" \t\r\n:{<"));
  for (const Container& container : kContainers) {
    if (first_field.empty() || std::ranges::count(container.first_fields, first_field) == 0) continue;
    return TextProtoToWire(text, container.message).and_then(container.decode);
  }
  return Failure("it is no whole GraphDef, MetaGraphDef, SavedModel or Keras model JSON");
}

}  // namespace tensorglass
