#include "store/file_contents.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "model/plugins.h"

namespace tensorglass {
namespace {

using SharedTag = std::shared_ptr<const TagContents>;

// Below this size a block's summary outweighs its points, and is worth the work of joining.
constexpr size_t kSmallBlock = 32;
constexpr size_t kItemChunkSize = 1024;

TagId IdOf(const SharedTag& contents) { return contents->tag; }

bool MarkerBetween(const Block& earlier, const Block& later, std::span<const RestartMarker> markers) {
  const auto next = std::ranges::upper_bound(markers, earlier.file_offset(), {}, &RestartMarker::offset);
  return next != markers.end() && next->offset <= later.file_offset();
}

// A followed file arrives a few points at a time. Joining the last two blocks whenever they are of like size
// grows them to full ones, and packs each point only a logarithmic number of times.
void AppendBlock(std::vector<Block>& blocks, const Block& block, std::span<const RestartMarker> markers,
                 bool join_any_size) {
  blocks.push_back(block);
  if (!join_any_size && block.size() >= kSmallBlock) return;
  while (blocks.size() >= 2) {
    Block& earlier = blocks[blocks.size() - 2];
    const Block& later = blocks.back();
    const bool worth_joining = earlier.size() < 2 * later.size() || earlier.size() < kSmallBlock;
    if (!worth_joining || earlier.size() + later.size() > kBlockCapacity ||
        MarkerBetween(earlier, later, markers)) {
      return;
    }
    earlier = Block::Join(earlier, later);
    blocks.pop_back();
    if (!join_any_size) return;
  }
}

void AppendItems(std::vector<ItemSeries>& all, const std::string& plugin, const ItemSeries& added) {
  auto series = std::ranges::find(all, plugin, &ItemSeries::plugin);
  if (series == all.end()) series = all.insert(all.end(), ItemSeries{plugin, {}});
  for (const auto& chunk : added.chunks) {
    if (series->chunks.empty() || series->chunks.back()->size() + chunk->size() > kItemChunkSize) {
      series->chunks.push_back(chunk);
      continue;
    }
    auto joined = std::make_shared<std::vector<Item>>(*series->chunks.back());
    joined->insert(joined->end(), chunk->begin(), chunk->end());
    series->chunks.back() = std::move(joined);
  }
}

// The stretch that `added` comes from was read without knowing the plugin that `contents` may have named.
void AppendTag(TagContents& contents, const TagContents& added, std::span<const RestartMarker> markers,
               bool is_growth) {
  if (added.declares_scalars || contents.first_plugin.empty() || contents.first_plugin == plugins::kScalars) {
    for (const Block& block : added.blocks) AppendBlock(contents.blocks, block, markers, is_growth);
  }
  for (const ItemSeries& series : added.items) {
    const std::string& plugin = series.plugin.empty() ? contents.first_plugin : series.plugin;
    if (plugin != plugins::kScalars) AppendItems(contents.items, plugin, series);
  }
  contents.declares_scalars |= added.declares_scalars;
  if (contents.first_plugin.empty()) contents.first_plugin = added.first_plugin;
  if (!contents.labels) contents.labels = added.labels;
}

SharedTag Concatenate(std::span<const SharedTag> pieces, std::span<const RestartMarker> markers,
                      bool is_growth) {
  if (pieces.size() == 1) return pieces.front();
  auto whole = std::make_shared<TagContents>(*pieces.front());
  size_t blocks = 0;
  for (const SharedTag& piece : pieces) blocks += piece->blocks.size();
  whole->blocks.reserve(blocks);
  for (const SharedTag& piece : pieces.subspan(1)) AppendTag(*whole, *piece, markers, is_growth);
  return whole;
}

}  // namespace

const TagContents* FileContents::Find(TagId tag) const {
  const auto found = std::ranges::lower_bound(tags, tag, {}, IdOf);
  return found != tags.end() && (*found)->tag == tag ? found->get() : nullptr;
}

void Extend(FileContents& contents, std::span<const FileContents> stretches) {
  const bool is_growth = !contents.tags.empty();
  std::vector<SharedTag> pieces = std::exchange(contents.tags, {});
  for (const FileContents& stretch : stretches) {
    pieces.insert(pieces.end(), stretch.tags.begin(), stretch.tags.end());
    contents.markers.insert(contents.markers.end(), stretch.markers.begin(), stretch.markers.end());
    if (!contents.version_time) contents.version_time = stretch.version_time;
    if (stretch.span) contents.span = {contents.span.value_or(*stretch.span).start, stretch.span->end};
  }

  std::ranges::stable_sort(pieces, {}, IdOf);
  for (auto first = pieces.begin(); first != pieces.end();) {
    const auto last =
        std::find_if(first, pieces.end(), [&](const auto& p) { return p->tag != (*first)->tag; });
    contents.tags.push_back(Concatenate({first, last}, contents.markers, is_growth));
    first = last;
  }
}

}  // namespace tensorglass
