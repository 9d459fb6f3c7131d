#include "analysis/summaries/layouts.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "analysis/cards.h"
#include "base/pattern.h"
#include "base/thread_time.h"

namespace tensorglass {
namespace {

constexpr size_t kMostLayoutParts = 100'000;
constexpr int kSecondsForPatterns = 3;
constexpr size_t kMostMatches = 100'000;

size_t PartsOf(const LayoutChart& chart) { return 1 + chart.patterns.size() + chart.margins.size(); }

// Gathers categories by title, in the order of their first appearance.
class LayoutBuilder {
 public:
  // Leaves out the rest once the whole is too large.
  void Add(const ChartLayout& layout) {
    if (places_.empty()) version_ = layout.version;
    for (const LayoutCategory& category : layout.categories) {
      Place* place = PlaceOf(category);
      if (place == nullptr) return;
      for (const LayoutChart& chart : category.charts) {
        const auto namesakes = place->charts.find(chart.title);
        if (namesakes != place->charts.end() && namesakes->second.contains(chart)) continue;
        if (!MakeRoom(PartsOf(chart))) return;
        place->charts[chart.title].emplace(chart, charts_added_++);
      }
    }
  }

  // Drops the charts that `layout` gives anew.
  void MakeWayFor(const ChartLayout& layout) {
    if (places_.empty()) return;
    for (const LayoutCategory& category : layout.categories) {
      Place* place = PlaceOf(category);
      if (place == nullptr) return;
      place->closed = category.closed;
      for (const LayoutChart& chart : category.charts) {
        // PyTorch's default title says nothing of which chart is meant.
        if (chart.title == "untitled") continue;
        const auto namesakes = place->charts.extract(chart.title);
        if (!namesakes) continue;
        for (const auto& [replaced, order] : namesakes.mapped()) parts_ -= PartsOf(replaced);
      }
    }
  }

  // Whether something was left out since the last call.
  bool TakeOverflow() { return std::exchange(has_overflowed_, false); }

  ChartLayout Build() const {
    ChartLayout merged{version_, std::vector<LayoutCategory>(places_.size())};
    for (const auto& [title, place] : places_) {
      std::map<size_t, const LayoutChart*> in_order;
      for (const auto& [chart_title, namesakes] : place.charts) {
        for (const auto& [chart, order] : namesakes) in_order.emplace(order, &chart);
      }
      LayoutCategory& category = merged.categories[place.index];
      category = {title, {}, place.closed};
      for (const auto& [order, chart] : in_order) category.charts.push_back(*chart);
    }
    return merged;
  }

 private:
  struct Place {
    size_t index;
    bool closed;
    std::map<std::string, std::map<LayoutChart, size_t>> charts;  // By title, each with its order.
  };

  bool MakeRoom(size_t parts) {
    const bool fits = parts_ + parts <= kMostLayoutParts;
    if (fits) parts_ += parts;
    has_overflowed_ |= !fits;
    return fits;
  }

  // Null if it is new and there is no room.
  Place* PlaceOf(const LayoutCategory& category) {
    if (!places_.contains(category.title) && !MakeRoom(1)) return nullptr;
    return &places_.try_emplace(category.title, Place{places_.size(), category.closed, {}}).first->second;
  }

  int32_t version_ = 0;
  std::map<std::string, Place> places_;
  size_t charts_added_ = 0;
  size_t parts_ = 0;
  bool has_overflowed_ = false;
};

void AddSeries(const Run& run, CardSeries series, LayoutsOfRun which, LayoutBuilder& builder,
               std::vector<BadLayout>& bad) {
  std::vector<JudgedItem> items = ItemsOf(run, series);
  if (which == LayoutsOfRun::kLast && !items.empty()) items.erase(items.begin(), items.end() - 1);
  // Superseded ones count too: a layout is logged once, at whatever step, and a resumed job may not repeat
  // it.
  for (const JudgedItem& item : items) {
    const Result<ChartLayout> layout = DecodeSummary(item, DecodeLayout);
    if (!layout) {
      bad.push_back({item, series.tag, layout.error()});
      continue;
    }
    builder.MakeWayFor(*layout);
    builder.Add(*layout);
  }
}

BadLayout TooLarge(const Run& run, CardSeries series) {
  return {
      ItemsOf(run, series).back(), series.tag,
      fmt::format("all layouts together may have {} categories, charts and series, and the rest is left out",
                  kMostLayoutParts)};
}

constexpr std::string_view kSpecialLetters = R"(\^$.|?*+()[]{})";

// What every tag begins with that the pattern matches or spells.
std::string_view FixedStart(std::string_view pattern) {
  if (pattern.find('|') != std::string_view::npos) return {};
  const size_t special = pattern.find_first_of(kSpecialLetters);
  // The letter before it may be optional.
  return special == std::string_view::npos ? pattern : pattern.substr(0, std::max<size_t>(special, 1) - 1);
}

// Processor time, so that a busy machine costs no chart its lines.
double SecondsOfThread() { return std::chrono::duration<double>(ThreadTime()).count(); }

// Compiled alone first, since a stray bracket could pair with those that anchor it.
Result<Pattern> CompileFromStart(const std::string& text) {
  return Pattern::Compile(text).and_then(
      [&](const Pattern&) { return Pattern::Compile(fmt::format("^(?:{})", text)); });
}

}  // namespace

MergedLayout MergeLayouts(const std::vector<SharedRun>& runs, LayoutsOfRun which) {
  std::vector<SharedRun> by_name = runs;
  std::ranges::sort(by_name, [](const SharedRun& a, const SharedRun& b) { return a->name() < b->name(); });

  MergedLayout merged;
  LayoutBuilder of_all;
  for (const SharedRun& run : by_name) {
    std::vector<CardSeries> layouts = ListCardSeries(*run);
    std::erase_if(layouts, [](CardSeries series) { return series.kind != CardKind::kLayouts; });
    if (layouts.empty()) continue;
    LayoutBuilder of_run;
    for (const CardSeries series : layouts) AddSeries(*run, series, which, of_run, merged.bad);
    of_all.Add(of_run.Build());
    const bool has_overflowed = of_all.TakeOverflow();
    if (has_overflowed || of_run.TakeOverflow()) merged.bad.push_back(TooLarge(*run, layouts.back()));
    merged.runs.push_back(run->id());
  }
  merged.layout = of_all.Build();
  return merged;
}

TagMatcher::TagMatcher(std::vector<std::string> tags)
    : tags_(std::move(tags)), deadline_(SecondsOfThread() + kSecondsForPatterns) {
  for (size_t index = 0; index < tags_.size(); ++index) index_of_tag_.emplace(tags_[index], index);
}

PatternMatches TagMatcher::Match(const std::vector<std::string>& patterns) {
  PatternMatches matches;
  std::set<size_t> taken;
  for (const std::string& text : patterns) {
    const Result<std::set<size_t>> found = Find(text, matches.problems);
    if (!found) {
      matches.problems.push_back(found.error());
      break;
    }
    for (const size_t index : *found) {
      if (taken.insert(index).second) matches.tags.emplace_back(tags_[index]);
    }
  }
  return matches;
}

Result<void> TagMatcher::CheckLimits() const {
  if (matches_ > kMostMatches) {
    return Failure(
        fmt::format("The layouts' patterns may match {} tags in all, so some are left out here. Log fewer "
                    "charts, or narrower patterns.",
                    kMostMatches));
  }
  if (SecondsOfThread() > deadline_) {
    return Failure(
        fmt::format("The layouts' patterns may take {} seconds in all, so some are left out here. Begin each "
                    "with plain letters.",
                    kSecondsForPatterns));
  }
  return {};
}

Result<std::set<size_t>> TagMatcher::Find(const std::string& text, std::vector<std::string>& problems) {
  if (const Result<void> within = CheckLimits(); !within) return Failure(within.error());
  const Result<Pattern> pattern = CompileFromStart(text);
  if (!pattern && !index_of_tag_.contains(text)) problems.push_back(pattern.error());
  std::set<size_t> found;
  const std::string_view start = FixedStart(text);
  for (auto entry = index_of_tag_.lower_bound(start);
       entry != index_of_tag_.end() && entry->first.starts_with(start); ++entry) {
    const auto& [tag, index] = *entry;
    if (tag == text || (pattern && !text.empty() && pattern->Matches(tag))) {
      found.insert(index);
      ++matches_;
    }
    if (const Result<void> within = CheckLimits(); !within) return Failure(within.error());
  }
  return found;
}

}  // namespace tensorglass
