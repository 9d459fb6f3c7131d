// The series of a run that are not scalars: histograms, images, audio, text, hyperparameters and tensors.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "analysis/item_record.h"
#include "model/summary_kind.h"
#include "store/run.h"

namespace tensorglass {

struct TagOfKind {
  TagId tag;
  SummaryKind kind;

  auto operator<=>(const TagOfKind&) const = default;
};

// TensorFlow 1 names a tag's plugin only in its first value, which may be in another of the run's files.
std::string_view PluginOf(const Run& run, const TagContents& contents, const ItemSeries& series);

// Every series of the run, scalars too, by tag id. A tag can hold several kinds.
std::vector<TagOfKind> ListSeries(const Run& run);

// Lasts as long as its run.
struct JudgedItem {
  const EventFile* file;
  Item item;
  bool superseded;
};

// In the order written, and judged by the same restart rules as scalars.
std::vector<JudgedItem> SummariesOf(const Run& run, TagOfKind series);

using PluginFilter = std::function<bool(std::string_view plugin)>;
std::vector<JudgedItem> SummariesOf(const Run& run, TagId tag, const PluginFilter& is_wanted);

// Reads the item's value from its file, and returns the Result that `decode` makes of it.
template <class Decode>
auto DecodeSummary(const JudgedItem& judged, const Decode& decode) {
  return DecodeItem(judged.file->path, judged.item,
                    [&](const Event& event) { return decode(OwnValueOf(event)); });
}

}  // namespace tensorglass
