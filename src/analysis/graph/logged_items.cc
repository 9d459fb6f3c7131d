#include "analysis/graph/logged_items.h"

#include <algorithm>

#include "model/plugins.h"

namespace tensorglass {
namespace {

void AddItems(const std::string& path, const ItemSeries& series, std::string_view tag,
              std::vector<LoggedItem>& out) {
  for (const auto& chunk : series.chunks) {
    for (const Item& item : *chunk) out.push_back({std::string(tag), {path, item}});
  }
}

bool HoldsValues(const TagContents& tag) {
  return !tag.blocks.empty() || !std::ranges::all_of(tag.items, [](const ItemSeries& series) {
    return plugins::IsAboutGraphs(series.plugin);
  });
}

}  // namespace

std::vector<LoggedItem> ItemsOf(const Run& run, const TagTable& tags, std::string_view plugin,
                                std::optional<std::string_view> only_tag) {
  std::vector<LoggedItem> items;
  if (run.graph_stamp() == 0) return items;
  for (const auto& file : run.files()) {
    const auto earlier = std::ssize(items);
    for (const auto& tag : file->contents.tags) {
      for (const ItemSeries& series : tag->items) {
        if (series.plugin != plugin) continue;
        const std::string_view name = tags.Name(tag->tag);
        if (name == only_tag.value_or(name)) AddItems(file->path, series, name, items);
      }
    }
    std::ranges::stable_sort(items.begin() + earlier, items.end(), {}, [](const LoggedItem& logged) {
      return logged.blob.item.value_or(Item{}).record_offset;
    });
  }
  return items;
}

bool HasLoggedValues(const Run& run, const TagTable& tags,
                     const std::function<bool(std::string_view)>& counts) {
  return std::ranges::any_of(run.files(), [&](const auto& file) {
    return std::ranges::any_of(file->contents.tags, [&](const auto& tag) {
      return HoldsValues(*tag) && counts(tags.Name(tag->tag));
    });
  });
}

}  // namespace tensorglass
