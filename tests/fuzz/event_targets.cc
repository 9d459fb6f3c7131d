// Events, and the summaries in them.
#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "analysis/cards.h"
#include "analysis/hparams/experiment.h"
#include "analysis/hparams/table.h"
#include "analysis/summaries/histogram_history.h"
#include "analysis/summaries/layouts.h"
#include "analysis/summaries/mesh_scene.h"
#include "analysis/summaries/pr_quality.h"
#include "analysis/summaries/summary_doctor.h"
#include "analysis/summaries/tensor_view.h"
#include "analysis/summaries/text_window.h"
#include "analysis/summaries/waveform.h"
#include "base/text.h"
#include "formats/histogram_decoder.h"
#include "formats/hparams_decoder.h"
#include "formats/media_decoder.h"
#include "formats/scalar.h"
#include "formats/tensor_decoder.h"
#include "fuzz/inputs.h"
#include "ingest/event_scanner.h"
#include "model/plugins.h"
#include "support/events.h"
#include "support/logs.h"

namespace tensorglass::fuzz {
namespace {

FileContents ScanEvents(const std::string& file, TagTable& tags) {
  const test::MemorySource source(file);
  EventScanner scanner(tags);
  RecordReader reader(source, file.size(), scanner.read_buffer());
  std::vector<FileAddition> additions;
  additions.push_back(scanner.Scan(reader, {0, file.size()}).contents);
  FileContents contents;
  Extend(contents, std::move(additions));
  return contents;
}

std::vector<Isolated> IntactRecordsOf(const std::string& file) {
  const test::MemorySource source(file);
  std::vector<char> buffer;
  std::vector<Isolated> records;
  RecordReader(source, file.size(), buffer).Read({0, file.size()}, [&](std::string_view payload, uint64_t) {
    records.emplace_back(payload);
  });
  return records;
}

// By tag, with the general decoder alone.
std::map<std::string, std::vector<Point>> DecodePointsPlainly(const std::string& file) {
  std::map<std::string, std::vector<Point>> points;
  std::map<std::string, std::string> first_plugins;
  Event event;
  for (const Isolated& record : IntactRecordsOf(file)) {
    if (!DecodeEvent(record.view(), event) || event.form != Event::Form::kSummary) continue;
    for (const SummaryValue& value : event.values) {
      const std::string tag(value.tag);
      using Form = SummaryValue::Form;
      const bool is_media =
          value.form == Form::kImage || value.form == Form::kHistogram || value.form == Form::kAudio;
      if (first_plugins[tag].empty() && !is_media) first_plugins[tag] = value.plugin;
      const std::string_view plugin = value.plugin.empty() ? first_plugins[tag] : value.plugin;
      std::vector<Point>& of_tag = points[tag];
      const std::optional<Scalar> scalar = DecodeScalar(value);
      if (scalar && (plugin.empty() || plugin == plugins::kScalars))
        of_tag.push_back({event.step, event.wall_time, scalar->value});
    }
  }
  return points;
}

// Most of the scanner's points take its short path, which checks the checksums by itself. All are packed
// into blocks and unpacked again.
void FuzzEvents(std::string_view input) {
  const size_t repeats = 1 + TakeChoice(input, 3);
  const size_t spoilt_from_end = TakeChoice(input, 256);
  const std::string once = Reframe(input);
  std::string file;
  for (size_t i = 0; i < repeats; ++i) file += once;
  if (spoilt_from_end > 0 && spoilt_from_end <= file.size()) file[file.size() - spoilt_from_end] ^= 1;

  TagTable tags;
  const FileContents contents = ScanEvents(file, tags);
  for (const auto& [tag, points] : DecodePointsPlainly(file)) {
    // A tag with such text shares its name with the one whose bytes it spells.
    const std::string name = EscapeInvalidUtf8(tag);
    if (name.find("\\x") != std::string::npos) continue;
    Require(test::PointsIn(contents, tags, name) == points, "the scanner finds what the decoder does");
  }
}

// Calls `visit` with each record of the corpus that is small enough to mutate well.
template <class Visit>
void ForEachSmallEvent(const Visit& visit) {
  constexpr size_t kLargestSeed = 3000;
  Event event;
  for (const char* writer : {"torch", "tensorboardx", "tf2-keras"}) {
    for (const std::string& path : DataPaths(std::string("corpus/logs/") + writer, "tfevents")) {
      for (const std::string& payload : PayloadsOf(DataFile(path))) {
        if (payload.size() <= kLargestSeed && DecodeEvent(payload, event) && !event.values.empty())
          visit(path, payload, event.values.front());
      }
    }
  }
}

// The first few records of each plugin in each file.
std::vector<std::vector<std::string>> RecordsByPlugin() {
  std::map<std::string, std::vector<std::string>> groups;
  ForEachSmallEvent([&](const std::string& path, const std::string& payload, const SummaryValue& value) {
    std::vector<std::string>& group = groups[path + std::string(value.plugin)];
    if (group.size() < 4) group.push_back(payload);
  });
  std::vector<std::vector<std::string>> records;
  records.reserve(groups.size());
  for (auto& [key, group] : groups) records.push_back(std::move(group));
  return records;
}

Seeds EventSeeds() {
  const std::string restarted = test::VersionRecord(99) + test::Steps(126, 129) +
                                test::StartRecord(200, 127) + test::ScalarRecord(201, int64_t{1} << 40, 1) +
                                test::ValueRecord(202, 0, test::TensorValue("y", test::FloatTensor(2), ""));
  const auto seed = [](const std::vector<std::string>& records, size_t spoilt_from_end) {
    return WithChoice(2, WithChoice(spoilt_from_end, JoinParts(records, kRecordMark)));
  };
  Seeds seeds = {seed(PayloadsOf(restarted), 0), seed(PayloadsOf(test::Steps(1, 4)), 50),
                 seed(PayloadsOf(test::Steps(110, 150)), 0), seed(PayloadsOf(test::Steps(1, 12)), 200)};
  for (const std::vector<std::string>& records : RecordsByPlugin()) {
    if (records.front().size() < 150) seeds.push_back(seed(records, 0));
  }
  return seeds;
}

FUZZ_TARGET(events, FuzzEvents, EventSeeds);

void ShowTensor(const DenseTensor& tensor) {
  // Padding makes megabytes of a few bytes, and those would take all of the fuzzer's time.
  if (tensor.content.size() > 4096 || tensor.strings.size() > 256) return;
  for (const char* slice : {"", "..., ::-2"}) (void)DescribeTensor(tensor, slice, 8, 8);
  (void)EncodeAnyNpy(tensor);
  if (tensor.dtype != kStringDataType) return;
  for (const std::string& cell : WindowOf(tensor, {1, 1, 1}).cells)
    Require(EscapeInvalidUtf8(cell) == cell, "text is valid UTF-8");
  Touch(TextAsCsv(tensor));
}

void ShowClip(const AudioClip& clip) {
  if (FormatOf(clip) != "wav") return;
  const Isolated file(clip.bytes);
  const Result<std::optional<WavSound>> sound = ReadWav(file.view());
  if (!sound || !*sound) return;
  const Waveform waveform = WaveformOf(**sound, 16);
  Require(waveform.extremes.size() == 2 * waveform.lanes * waveform.buckets, "each bucket has its extremes");
}

// Whatever its plugin, since a tag's first value may have named another.
void DecodeInEveryWay(const Event& event, uint32_t index) {
  const SummaryValue& value = event.values[index];
  (void)DecodeHparams(event, index);
  (void)DecodeMeshMetadata(event, index);
  (void)DecodeImages(value);
  (void)DecodeHistogram(value);
  (void)DecodePrCurve(value).and_then(QualityOf);
  for (const AudioClip& clip : DecodeAudio(value).value_or(std::vector<AudioClip>())) ShowClip(clip);
  const Result<DenseTensor> tensor = DecodeDenseTensor(value);
  if (!tensor) return;
  ShowTensor(*tensor);
  (void)DecodeLayout(value);
  const Result<MeshTensor> mesh = DecodeMeshTensor(value);
  if (mesh && mesh->samples > 0 && mesh->rows < 1000)
    Require(mesh->Sample(mesh->samples - 1).size() == 3 * mesh->rows, "a sample has all its rows");
}

void ShowMesh(const Run& run, const TagTable& tags, CardSeries part) {
  const std::vector<CardSeries> parts =
      SeriesOfCard(run, tags, CardKind::kMesh, CardNameOf(CardKind::kMesh, tags.Name(part.tag)));
  if (parts.empty() || parts.front() != part) return;
  const Result<MeshScene> scene = ReadMeshScene(run, tags, parts, ItemsOf(run, part).back(), 1);
  if (!scene) return;
  const auto exists = [&](uint32_t vertex) { return vertex < scene->vertices.size() / 3; };
  Require(std::ranges::all_of(scene->faces, exists), "the vertices of each face exist");
}

void ShowRun(const std::string& file) {
  static const test::TemporaryFolder folder;
  folder.Write("events", file);
  Store store;
  store.Publish(
      "run", folder.Path(),
      {std::make_shared<EventFile>(EventFile{folder.Path("events"), ScanEvents(file, store.tags())})});
  const std::vector<SharedRun> runs = store.Runs();
  const Run& run = *runs.front();

  (void)DiagnoseSummaries(store, [](size_t, size_t) {});
  (void)MergeLayouts(runs, LayoutsOfRun::kAll);
  TrialTable trials = FindTrials(runs, store.tags());
  (void)hparams::DescribeExperiment(trials);
  (void)hparams::MakeTable(std::move(trials));
  for (const CardSeries series : ListCardSeries(run)) {
    if (series.kind == CardKind::kMesh) ShowMesh(run, store.tags(), series);
    if (series.kind != CardKind::kHistograms) continue;
    HistogramDigests digests(16);
    const HistoryQuery query{
        .axis = HistoryQuery::TimeAxis::kRelative, .slices = 2, .cells = 8, .ignores_outliers = true};
    const HistogramHistory history = HistoryOf(run, ItemsOf(run, series), query, digests);
    Require(history.shares.size() == history.slices.size() * query.cells, "each slice has all its cells");
  }
}

// One event is decoded in every way. Several make a run, which is shown as the cards show it.
void FuzzSummaries(std::string_view input) {
  if (input.find(kRecordMark) != std::string_view::npos) {
    ShowRun(Reframe(input));
    return;
  }
  Event event;
  if (!DecodeEvent(input, event)) return;
  for (uint32_t index = 0; index < std::min<size_t>(event.values.size(), 2); ++index)
    DecodeInEveryWay(event, index);
}

Seeds SummarySeeds() {
  using test::BytesField, test::Raw;
  const std::string wav = "RIFFsizeWAVEfmt " + Raw(16) + Raw<int16_t>(1) + Raw<int16_t>(2) + Raw(8000) +
                          Raw(32000) + Raw<int16_t>(4) + Raw<int16_t>(16) + "data" + Raw(8) + "12345678";
  std::set<std::string> seeds = {BytesField(5, BytesField(1, BytesField(6, BytesField(4, wav))))};
  for (const std::vector<std::string>& records : RecordsByPlugin()) {
    seeds.insert(records.front());
    seeds.insert(JoinParts(records, kRecordMark) + std::string(kRecordMark));
  }
  return {seeds.begin(), seeds.end()};
}

FUZZ_TARGET(summaries, FuzzSummaries, SummarySeeds);

}  // namespace
}  // namespace tensorglass::fuzz
