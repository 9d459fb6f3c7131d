#include "analysis/sample.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "analysis/bucket.h"

namespace tensorglass {
namespace {

using Chosen = std::map<uint64_t, Point>;  // By index.

// The first, the last and the extremes of each of `stretches` equal stretches, and their non-finite values.
std::vector<std::vector<Row>> ReduceByIndex(std::span<const Block* const> blocks, uint64_t total,
                                            uint64_t stretches) {
  std::vector<std::vector<Row>> reduced;
  Bucket bucket;
  PointColumns columns;
  uint64_t first_index = 0;
  const auto stretch_end = [&] { return (reduced.size() + 1) * total / stretches; };
  for (const Block* block : blocks) {
    const bool all_finite = block->summary().non_finite == 0;
    if (all_finite && first_index + block->size() < stretch_end()) {
      bucket.Add(first_index, block->summary());
    } else {
      block->Decode(columns);
      const BlockRows rows{first_index, columns, columns.values.data(), all_finite};
      for (size_t begin = 0; begin < columns.size;) {
        const size_t end = std::min<uint64_t>(columns.size, stretch_end() - first_index);
        bucket.Add(rows, begin, end);
        if (first_index + end == stretch_end()) bucket.MoveTo(reduced.emplace_back());
        begin = end;
      }
    }
    first_index += block->size();
  }
  return reduced;
}

// The rows that matter most, best first: the finite extreme farther from zero, the other, any non-finite one.
std::vector<Row> Highlights(std::vector<Row> rows) {
  const auto non_finite =
      std::ranges::stable_partition(rows, [](const Row& r) { return std::isfinite(r.point.value); });
  std::vector<Row> highlights;
  if (non_finite.begin() != rows.begin()) {
    const auto by_value = [](const Row& row) { return row.point.value; };
    highlights = {*std::ranges::max_element(rows.begin(), non_finite.begin(), {}, by_value),
                  *std::ranges::min_element(rows.begin(), non_finite.begin(), {}, by_value)};
    if (std::abs(highlights[1].point.value) > std::abs(highlights[0].point.value))
      std::swap(highlights[0], highlights[1]);
  }
  if (!non_finite.empty()) highlights.push_back(non_finite.front());
  return highlights;
}

}  // namespace

std::vector<Point> SamplePoints(std::span<const Block* const> blocks, uint64_t limit) {
  const uint64_t total = CountPoints(blocks);
  std::vector<Point> points;
  if (total <= limit) {
    PointColumns columns;
    for (const Block* block : blocks) {
      block->Decode(columns);
      for (size_t i = 0; i < columns.size; ++i) points.push_back(columns[i]);
    }
    return points;
  }

  Chosen chosen = {{total - 1, blocks.back()->summary().last}};
  if (limit > 1) chosen.emplace(0, blocks.front()->summary().first);
  const bool all_finite =
      std::ranges::all_of(blocks, [](const Block* b) { return b->summary().non_finite == 0; });
  const uint64_t stretches = std::max<uint64_t>(1, (limit - chosen.size()) / (all_finite ? 2 : 3));
  for (std::vector<Row>& stretch : ReduceByIndex(blocks, total, stretches)) {
    for (const Row& row : Highlights(std::move(stretch))) {
      if (chosen.size() < limit) chosen.emplace(row.index, row.point);
    }
  }
  points.reserve(chosen.size());
  for (const auto& [index, point] : chosen) points.push_back(point);
  return points;
}

}  // namespace tensorglass
