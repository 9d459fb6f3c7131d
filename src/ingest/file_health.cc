#include "ingest/file_health.h"

#include <span>

#include <fmt/format.h>

#include "base/text.h"

namespace tensorglass {
namespace {

constexpr size_t kMostDamageListed = 5;
constexpr std::string_view kDamageFix =
    "Every intact record was read. If the file is a copy, copy it again; otherwise check the disk, and that "
    "no "
    "two processes write to this one file.";

void DescribeDamage(const std::string& path, std::span<const ByteRange> damage, std::vector<Finding>& out) {
  for (size_t i = 0; i < damage.size() && i < kMostDamageListed; ++i) {
    out.push_back({problems::kDamagedRecord, path,
                   fmt::format("A record at byte offset {} fails its checksum; {} skipped.", damage[i].begin,
                               CountOf(damage[i].end - damage[i].begin, "byte")),
                   std::string(kDamageFix)});
  }
  if (damage.size() > kMostDamageListed) {
    out.push_back({problems::kDamagedRecord, path,
                   fmt::format("The file is damaged in {}, the last at byte offset {}.",
                               CountOf(damage.size() - kMostDamageListed, "more place"), damage.back().begin),
                   std::string(kDamageFix)});
  }
}

Finding DescribeForeignFile(const std::string& path, bool is_gzip) {
  if (is_gzip) {
    return {problems::kNotAnEventFile, path, "It is compressed with gzip, so its events cannot be read.",
            "Unpack it with `gunzip`."};
  }
  return {
      problems::kNotAnEventFile, path,
      "It is no event file: it holds no intact record from byte offset 0 on.",
      "If it is an archive or a Git LFS pointer, unpack or fetch it. Event files, and no others, should have "
      "\"tfevents\" in their names."};
}

}  // namespace

void FileHealth::Add(const Stretch& stretch) {
  const ReadOutcome& outcome = stretch.outcome;
  for (const ByteRange& range : outcome.damage) AddDamage(damage, range);
  damaged_tail = outcome.tail == Tail::kDamaged ? std::optional(outcome.end) : std::nullopt;
  bad_events.Add(stretch.bad_events);
  bad_scalars.Add(stretch.bad_scalars);
  has_records |= outcome.anchor.has_value();
}

std::vector<Finding> FileHealth::Findings(const std::string& path) const {
  if (damaged_tail && !has_records) return {DescribeForeignFile(path, is_gzip)};

  std::vector<Finding> findings;
  DescribeDamage(path, damage, findings);
  if (damaged_tail) {
    findings.push_back(
        {problems::kDamagedRecord, path,
         fmt::format("A record at byte offset {} fails its checksum, and no intact one follows.",
                     *damaged_tail),
         std::string(kDamageFix)});
  }
  if (bad_events.count > 0) {
    findings.push_back({problems::kBadEvent, path,
                        fmt::format("Skipped {} with a sound checksum but no event inside, the first at byte "
                                    "offset {}.",
                                    CountOf(bad_events.count, "record"), bad_events.first_offset),
                        "Write other TFRecord data to files whose names lack \"tfevents\"."});
  }
  if (bad_scalars.count > 0) {
    findings.push_back(
        {problems::kBadScalar, path,
         fmt::format("Skipped {} logged as scalars but not one real number each, the first under "
                     "the tag \"{}\" at byte offset {}.",
                     CountOf(bad_scalars.count, "value"), bad_scalars.first_tag, bad_scalars.first_offset),
         "Reduce the value to one real number before logging it, or log it as a histogram."});
  }
  return findings;
}

}  // namespace tensorglass
