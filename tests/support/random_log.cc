#include "support/random_log.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <limits>
#include <random>
#include <utility>

#include "model/plugins.h"
#include "support/events.h"

namespace tensorglass::test {
namespace {

enum class Encoding {
  kSimpleValue,
  kFloatTensor,
  kDoubleTensor,
  kIntegerTensor,
  kNamedOnce,  // TensorFlow 1 names the plugin only in a tag's first value.
  kChanging,   // Any of the first four, anew for each value.
};
constexpr uint64_t kEncodings = 6;
constexpr uint64_t kPlainEncodings = 4;

struct LoggedTag {
  std::string name;
  Encoding encoding;
  bool is_named = false;
};

class LogMaker {
 public:
  LogMaker(uint32_t seed, Damage damage) : random_(seed), damage_(damage) {}

  RandomLog Make() && {
    // Rounds of all tags; the tags at the start; and the rounds from one surprise to the next.
    constexpr std::array<std::array<uint64_t, 3>, 4> kShapes = {
        {{60, 4, 1}, {200, 7, 4}, {2500, 2, 150}, {8, 300, 1}}};
    const auto [rounds, tags, calm] = kShapes[Below(kShapes.size())];
    while (tags_.size() < tags) AddTag();
    if (!OneIn(8)) Put(VersionRecord(time_));
    for (uint64_t round = 0; round < rounds; ++round) {
      step_ += stride_;
      for (LoggedTag& tag : tags_) {
        if (!OneIn(20 * calm)) PutScalar(tag);
      }
      if (OneIn(calm)) Surprise();
      if (damage_ != Damage::kNone && OneIn(rounds / 4)) PutDamage();
    }
    if (damage_ != Damage::kNone) PutTornEnd();
    return std::move(log_);
  }

 private:
  uint64_t Below(uint64_t bound) { return random_() % bound; }
  bool OneIn(uint64_t count) { return Below(count) == 0; }

  void AddTag() {
    // Names of equal length that differ in one place, and some too long for a length of one byte.
    const std::string padding(OneIn(10) ? Below(200) : Below(3) * 7, 'p');
    const std::string number = std::to_string(100 + tags_made_++);
    tags_.push_back(
        {OneIn(2) ? number + padding : padding + number, static_cast<Encoding>(Below(kEncodings))});
  }

  float NextValue() {
    using Limits = std::numeric_limits<float>;
    constexpr std::array kOdd = {Limits::quiet_NaN(), -Limits::quiet_NaN(), Limits::infinity(), 0.0F, -0.0F,
                                 -Limits::infinity(), Limits::denorm_min(), Limits::max()};
    return OneIn(60) ? kOdd[Below(kOdd.size())] : static_cast<float>(Below(100'000)) / 997 - 20;
  }

  void Tick() { time_ += static_cast<double>(Below(1000)) / 7919; }

  void Put(const std::string& record) {
    log_.bytes += record;
    log_.record_ends.push_back(log_.bytes.size());
  }

  void ExpectPoint(const std::string& tag, double value) {
    log_.rows["points of " + tag].push_back(PointRow({step_, time_, value}, attempt_));
  }

  // Of the record that is put next.
  void ExpectItem(std::string_view tag, std::string_view plugin, uint32_t index = 0) {
    log_.rows["items of " + std::string(tag) + ": " + std::string(plugin)].push_back(
        PlaceRow(step_, time_, log_.bytes.size(), index));
  }

  std::string EncodeScalar(LoggedTag& tag) {
    const Encoding encoding =
        tag.encoding == Encoding::kChanging ? static_cast<Encoding>(Below(kPlainEncodings)) : tag.encoding;
    const float value = NextValue();
    if (encoding == Encoding::kDoubleTensor) {
      const double exact = static_cast<double>(value) / 3;
      ExpectPoint(tag.name, exact);
      return TensorValue(tag.name, IntField(1, 2) + DoubleField(6, exact), "scalars");
    }
    if (encoding == Encoding::kIntegerTensor) {
      const int64_t exact = static_cast<int64_t>(Below(400)) - 100;
      ExpectPoint(tag.name, static_cast<double>(exact));
      return TensorValue(tag.name, IntField(1, 9) + IntField(10, exact), "scalars");
    }
    ExpectPoint(tag.name, value);
    if (encoding == Encoding::kSimpleValue) return SimpleValue(tag.name, value);
    const bool is_bare = std::exchange(tag.is_named, true) && encoding == Encoding::kNamedOnce;
    return TensorValue(tag.name, FloatTensor(value), is_bare ? "" : "scalars");
  }

  void PutScalar(LoggedTag& tag) {
    Tick();
    Put(ValueRecord(time_, step_, EncodeScalar(tag)));
  }

  // The step comes last, as protobuf allows.
  void PutMergedSummary() {
    std::string values;
    uint32_t count = 0;
    for (; count < std::min<size_t>(tags_.size(), 5); ++count)
      values += BytesField(1, EncodeScalar(tags_[count]));
    ExpectItem("weights", plugins::kHistograms, count);
    values += BytesField(1, BytesField(1, "weights") + BytesField(5, ""));
    Put(Framed(DoubleField(1, time_) + BytesField(5, values) + IntField(2, step_)));
  }

  void PutImageOfRecords() {
    std::string inner;
    std::vector<uint64_t> ends;
    for (uint64_t count = 1 + Below(30); count > 0; --count) {
      inner += OneIn(9) ? StartRecord(1, 0) : ScalarRecord(1, 1, 1, "inside a payload");
      ends.push_back(inner.size());
    }
    const std::string record = ValueRecord(time_, step_, BytesField(1, "picture") + BytesField(4, inner));
    const uint64_t inner_offset = log_.bytes.size() + record.find(inner);
    for (const uint64_t end : ends) log_.record_ends.push_back(inner_offset + end);
    ExpectItem("picture", plugins::kImages);
    Put(record);
  }

  // A tag that holds scalars may hold these too, if each of its values names its plugin.
  void PutHistogram() {
    const LoggedTag& tag = tags_[Below(tags_.size())];
    ExpectItem(tag.name, plugins::kHistograms);
    Put(ValueRecord(time_, step_, BytesField(1, tag.name) + BytesField(5, std::string(Below(3000), '\0'))));
  }

  // It looks like a scalar to a scan that has missed its tag's first value.
  void PutForeignNumber() {
    const std::string labels =
        BytesField(2, "Name " + std::to_string(Below(100))) + BytesField(3, "About it");
    const std::string metadata = BytesField(9, BytesField(1, BytesField(1, "mine")) + labels);
    const bool names_plugin = !log_.rows.contains("items of foreign: tensors") || OneIn(4);
    ExpectItem("foreign", "tensors");
    Put(ValueRecord(time_, step_,
                    TensorValue("foreign", FloatTensor(1), "") + (names_plugin ? metadata : "")));
  }

  // No plugin is ever named, so it is kept both ways.
  void PutUnnamedNumber() {
    ExpectPoint("unnamed", 2);
    ExpectItem("unnamed", "");
    Put(ValueRecord(time_, step_, TensorValue("unnamed", FloatTensor(2), "")));
  }

  void PutGraph() {
    ExpectItem(plugins::kGraphTag, plugins::kGraphs);
    Put(Framed(DoubleField(1, time_) + IntField(2, step_) +
               BytesField(4, BytesField(1, BytesField(1, "n")))));
  }

  void Restart() {
    step_ -= static_cast<int64_t>(Below(30));
    if (OneIn(3)) return;
    if (OneIn(2)) Put(VersionRecord(time_));
    log_.rows["markers"].push_back(PlaceRow(step_, time_, log_.bytes.size()));
    ++attempt_;
    Put(StartRecord(time_, step_));
  }

  void Leap() {
    constexpr std::array<int64_t, 7> kSteps = {-3,        120,       16'380,      (1LL << 31) - 4,
                                               1LL << 53, 1LL << 62, -(1LL << 62)};
    step_ = kSteps[Below(kSteps.size())];
    stride_ = OneIn(2) ? 1 : static_cast<int64_t>(Below(1000));
    time_ -= static_cast<double>(Below(50));
  }

  void PutScalarAtOddTime() {
    using Limits = std::numeric_limits<double>;
    constexpr std::array kOdd = {Limits::quiet_NaN(), Limits::infinity(), 0.0, -1.0};
    const double usual = std::exchange(time_, kOdd[Below(kOdd.size())]);
    Put(ValueRecord(time_, step_, EncodeScalar(tags_.front())));
    time_ = usual;
  }

  void ChangeTags() {
    if (tags_.size() > 1 && OneIn(2))
      tags_.erase(tags_.begin() + static_cast<std::ptrdiff_t>(Below(tags_.size())));
    if (OneIn(2)) AddTag();
    std::swap(tags_.front(), tags_[Below(tags_.size())]);
  }

  void PutUnusableRecord() {
    const std::string text = TensorValue("no number", IntField(1, 7) + BytesField(8, "a"), "scalars");
    Put(OneIn(2) ? Framed("\xff\xff\xff") : ValueRecord(time_, step_, text));
  }

  void Surprise() {
    constexpr std::array kSurprises = {
        &LogMaker::PutMergedSummary, &LogMaker::PutImageOfRecords, &LogMaker::PutImageOfRecords,
        &LogMaker::PutHistogram,     &LogMaker::PutForeignNumber,  &LogMaker::PutUnnamedNumber,
        &LogMaker::PutGraph,         &LogMaker::Restart,           &LogMaker::Leap,
        &LogMaker::ChangeTags,       &LogMaker::PutUnusableRecord, &LogMaker::PutScalarAtOddTime};
    Tick();
    (this->*kSurprises[Below(kSurprises.size())])();
  }

  std::string LostRecord() { return ScalarRecord(time_, step_, 1, tags_.front().name); }

  void PutDamage() {
    std::string bytes = LostRecord();
    const uint64_t kind = Below(4);
    if (kind == 0) {
      bytes[Below(bytes.size())] ^= 0x10;
    } else if (kind == 1) {
      bytes.assign(1 + Below(600), '\0');
    } else if (kind == 2) {
      bytes.assign(1 + Below(100), '?');
    } else {  // A writer was killed, and the length that it left ends inside the next record.
      bytes.resize(bytes.size() - 5 - Below(12));
    }
    Put(bytes);
    for (int i = 0; i < 2; ++i) PutScalar(tags_.front());
  }

  void PutTornEnd() {
    std::string bytes = LostRecord();
    const size_t size = bytes.size();
    bytes.resize(Below(size));
    if (OneIn(2)) bytes.resize(size + Below(50), OneIn(2) ? '\0' : '?');
    Put(bytes);
  }

  std::mt19937_64 random_;
  const Damage damage_;
  RandomLog log_;
  std::vector<LoggedTag> tags_;
  size_t tags_made_ = 0;
  size_t attempt_ = 0;
  int64_t step_ = -1;
  int64_t stride_ = 1;
  double time_ = 1.7e9;
};

}  // namespace

Row PointRow(const Point& point, size_t attempt) {
  return {static_cast<uint64_t>(point.step), std::bit_cast<uint64_t>(point.wall_time),
          std::bit_cast<uint64_t>(point.value), attempt};
}

Row PlaceRow(int64_t step, double wall_time, uint64_t offset, uint32_t value_index) {
  return {static_cast<uint64_t>(step), std::bit_cast<uint64_t>(wall_time), offset, value_index};
}

RandomLog MakeRandomLog(uint32_t seed, Damage damage) { return LogMaker(seed, damage).Make(); }

}  // namespace tensorglass::test
