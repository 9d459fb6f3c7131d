#include "analysis/summary_series.h"

#include <algorithm>
#include <utility>

#include "analysis/restarts.h"

namespace tensorglass {
namespace {

// TensorFlow 1 names a tag's plugin only in its first value, which may be in another of the run's files.
std::optional<SummaryKind> KindOf(const Run& run, const TagContents& contents, const ItemSeries& series) {
  std::string_view plugin = series.plugin.empty() ? contents.first_plugin : series.plugin;
  for (auto file = run.files().begin(); plugin.empty() && file != run.files().end(); ++file) {
    if (const TagContents* other = (*file)->contents.Find(contents.tag)) plugin = other->first_plugin;
  }
  // Unnamed values that turn out to be scalars are in the blocks as well.
  return plugin == plugins::kScalars ? std::nullopt : KindOfPlugin(plugin);
}

std::vector<Item> ItemsIn(const Run& run, const EventFile& file, TagOfKind wanted) {
  std::vector<Item> items;
  const TagContents* contents = file.contents.Find(wanted.tag);
  if (contents == nullptr) return items;
  for (const ItemSeries& series : contents->items) {
    if (KindOf(run, *contents, series) != wanted.kind) continue;
    const auto earlier = std::ssize(items);
    for (const auto& chunk : series.chunks) items.insert(items.end(), chunk->begin(), chunk->end());
    std::ranges::inplace_merge(items, items.begin() + earlier, {}, [](const Item& item) {
      return std::pair(item.record_offset, item.value_index);
    });
  }
  return items;
}

}  // namespace

std::vector<TagOfKind> ListSeries(const Run& run) {
  std::vector<TagOfKind> all;
  for (const TagId tag : run.scalar_tags()) all.push_back({tag, SummaryKind::kScalars});
  for (const auto& file : run.files()) {
    for (const auto& contents : file->contents.tags) {
      for (const ItemSeries& series : contents->items) {
        if (const auto kind = KindOf(run, *contents, series)) all.push_back({contents->tag, *kind});
      }
    }
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

std::vector<JudgedItem> SummariesOf(const Run& run, TagOfKind series) {
  std::vector<std::vector<Item>> by_file;
  for (const auto& file : run.files()) by_file.push_back(ItemsIn(run, *file, series));
  const RestartJudge judge(run, [&](size_t file) -> std::optional<RestartJudge::FirstValue> {
    if (by_file[file].empty()) return std::nullopt;
    return {{by_file[file].front().record_offset, by_file[file].front().step}};
  });

  std::vector<JudgedItem> judged;
  for (size_t file = 0; file < by_file.size(); ++file) {
    for (const Item& item : by_file[file]) {
      const std::optional<int64_t> from = judge.Judge(file, item.record_offset).superseded_from;
      judged.push_back({run.files()[file].get(), item, from && item.step >= *from});
    }
  }
  return judged;
}

}  // namespace tensorglass
