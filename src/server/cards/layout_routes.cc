#include <algorithm>
#include <array>
#include <set>

#include <nlohmann/json.hpp>

#include "analysis/summaries/layouts.h"
#include "base/text.h"
#include "server/cards/lookup.h"
#include "server/cards/routes.h"

namespace tensorglass::cards {
namespace {

using nlohmann::json;

std::vector<std::string> ScalarTags(const std::vector<SharedRun>& runs, const TagTable& table) {
  std::set<TagId> ids;
  for (const SharedRun& run : runs) {
    for (const auto [tag, kind] : ListSeries(*run)) {
      if (kind == SummaryKind::kScalars) ids.insert(tag);
    }
  }
  std::vector<std::string> names;
  names.reserve(ids.size());
  for (const TagId id : ids) names.emplace_back(table.Name(id));
  std::ranges::sort(names, [](std::string_view a, std::string_view b) { return NaturalLess(a, b); });
  return names;
}

json ChartJson(const LayoutChart& chart, TagMatcher& matcher) {
  const PatternMatches matches = matcher.Match(chart.patterns);
  json series = json::array();
  for (const std::string_view tag : matches.tags) series.push_back({{"tag", tag}});
  for (const MarginSeries& margin : chart.margins) {
    series.push_back({{"tag", margin.value}, {"lower", margin.lower}, {"upper", margin.upper}});
  }
  return {{"title", chart.title},
          {"patterns", chart.patterns},
          {"series", std::move(series)},
          {"problems", matches.problems}};
}

Response Layouts(const Site& site, const Request& /*request*/) {
  const std::vector<SharedRun> runs = site.store.Runs();
  const MergedLayout merged = MergeLayouts(runs, LayoutsOfRun::kAll);
  TagMatcher matcher(ScalarTags(runs, site.store.tags()));

  json categories = json::array();
  for (const LayoutCategory& category : merged.layout.categories) {
    json charts = json::array();
    for (const LayoutChart& chart : category.charts) charts.push_back(ChartJson(chart, matcher));
    categories.push_back(
        {{"title", category.title}, {"closed", category.closed}, {"charts", std::move(charts)}});
  }
  json findings = json::array();
  for (const BadLayout& bad : merged.bad) {
    findings.push_back(json::parse(BadSummaryJson(bad.item, site.store.tags().Name(bad.tag), bad.cause)));
  }
  const json reply = {
      {"categories", std::move(categories)}, {"findings", std::move(findings)}, {"runs", merged.runs}};
  return {kJsonType, reply.dump(-1, ' ', false, json::error_handler_t::replace)};
}

}  // namespace

EndpointTable LayoutEndpoints() {
  static constexpr std::array kEndpoints = {Endpoint{"/api/card/layouts", "GET", Layouts, Effect::kReads}};
  return kEndpoints;
}

}  // namespace tensorglass::cards
