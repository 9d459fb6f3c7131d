#include "server/cards/table_reply.h"

#include <map>
#include <set>

#include <fmt/format.h>

#include "base/bytes.h"
#include "base/text.h"
#include "base/working_memory.h"
#include "formats/text_output.h"

namespace tensorglass::cards {
namespace {

constexpr size_t kMostBytes = size_t{256} << 20;

void Align(std::string& bytes, size_t offset, char filler) {
  bytes.append((sizeof(double) - (offset + bytes.size()) % sizeof(double)) % sizeof(double), filler);
}

using ValueName = std::pair<RunId, uint64_t>;  // With its key.

// Each once, in the order asked.
std::vector<ValueName> AskedValues(const Request& request) {
  const std::string values = request.RequiredParameter("values");
  std::vector<ValueName> names;
  std::set<ValueName> seen;
  for (std::string_view rest = values; !rest.empty();) {
    std::string_view pair = TakeUntil(rest, ',');
    const std::optional<uint32_t> id = ParseNumber<uint32_t>(TakeUntil(pair, ':'));
    const std::optional<uint64_t> key = ParseNumber<uint64_t>(pair);
    if (!id || !key) {
      throw HttpError::InvalidArgument(
          "`values` must be RUN:KEY pairs from api/card/steps, with commas between");
    }
    const ValueName name(static_cast<RunId>(*id), *key);
    if (seen.insert(name).second) names.push_back(name);
  }
  return names;
}

struct FoundValue {
  SharedRun run;
  JudgedItem judged;
};

// With one pass over each run's series, however many of its values are named.
std::map<ValueName, FoundValue> FindValues(const Site& site, CardKind kind, const std::string& tag,
                                           const std::vector<ValueName>& names) {
  std::map<RunId, std::set<uint64_t>> keys_by_run;
  for (const auto& [id, key] : names) keys_by_run[id].insert(key);
  std::map<ValueName, FoundValue> found;
  for (const auto& [id, keys] : keys_by_run) {
    const SharedRun run = site.store.FindRun(id);
    if (!run) continue;
    const std::vector<CardSeries> series = SeriesOfCard(*run, site.store.tags(), kind, tag);
    if (series.empty()) continue;
    for (const JudgedItem& judged : ItemsOf(*run, series.front())) {
      if (const uint64_t key = KeyOf(judged); keys.contains(key))
        found.emplace(ValueName(id, key), FoundValue{run, judged});
    }
  }
  return found;
}

}  // namespace

void TableReply::BeginEntry(const Run& run) {
  if (numbers_.size() > kMostBytes) {
    throw HttpError::InvalidArgument("the reply would be over 256 MiB; ask for fewer runs at a time");
  }
  // The numbers are copied as they grow, and into the reply.
  if (const Result<void> fits = CheckFits(2 * numbers_.size()); !fits)
    throw HttpError(
        422, fmt::format("The reply is too large: {}. Or ask for fewer runs at a time.", fits.error()));
  Align(numbers_, 0, '\0');
  if (!entries_.empty()) entries_ += "},";
  entries_ += fmt::format(R"({{"run":{},"offset":{})", static_cast<uint32_t>(run.id()), numbers_.size());
}

void TableReply::AddField(std::string_view name, std::string_view json) {
  entries_ += fmt::format(R"(,"{}":{})", name, json);
}

void TableReply::AddNumber(std::string_view name, double value) {
  AddField(name, "");
  AppendJsonDouble(entries_, value);
}

void TableReply::AddStep(std::string_view name, int64_t step) {
  AddField(name, "");
  AppendJsonStep(entries_, step);
}

void TableReply::AddNumbers(std::string_view name, std::span<const double> values) {
  AddField(name, "[");
  for (const double value : values) {
    if (entries_.back() != '[') entries_ += ',';
    AppendJsonDouble(entries_, value);
  }
  entries_ += ']';
}

void TableReply::AppendDoubles(std::span<const double> values) {
  for (const double value : values) AppendBytes(numbers_, value);
}

void TableReply::AppendDoubles(std::initializer_list<double> values) {
  AppendDoubles(std::span(values.begin(), values.size()));
}

void TableReply::AppendFloats(std::span<const float> values) {
  if (!values.empty()) numbers_.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

Response TableReply::Finish() const {
  std::string header = fmt::format(R"({{"runs":[{}{}]}})", entries_, entries_.empty() ? "" : "}");
  Align(header, sizeof(uint32_t), ' ');
  Response response{.content_type = "application/octet-stream"};
  AppendBytes(response.body, static_cast<uint32_t>(header.size()));
  response.body.append(header).append(numbers_);
  return response;
}

Response ValuesReply(const Site& site, const Request& request, CardKind kind, const DescribeValue& describe) {
  const std::string tag = request.RequiredParameter("tag");
  const std::vector<ValueName> names = AskedValues(request);
  const std::map<ValueName, FoundValue> found = FindValues(site, kind, tag, names);
  TableReply reply;
  for (const ValueName& name : names) {
    const auto value = found.find(name);
    if (value == found.end()) continue;
    const auto& [run, judged] = value->second;
    reply.BeginEntry(*run);
    reply.AddField("key", std::to_string(name.second));
    reply.AddStep("step", judged.item.step);
    if (const Result<void> described = describe(reply, judged, tag); !described) {
      reply.AddField("finding", BadSummaryJson(judged, tag, described.error()));
    }
  }
  return reply.Finish();
}

}  // namespace tensorglass::cards
