#include "analysis/bucket.h"

#include <algorithm>
#include <cmath>

#include "store/extremes.h"

namespace tensorglass {

void Bucket::Add(const Row& row) {
  const double value = row.point.value;
  if (std::isfinite(value)) {
    if (!Has(kFirst)) Keep(kFirst, row);
    Keep(kLast, row);
    KeepExtremes(row);
    return;
  }
  const Role infinity = value > 0 ? kPositiveInfinity : kNegativeInfinity;
  const Role role = std::isnan(value) ? kNan : infinity;
  if (!Has(role)) Keep(role, row);
  Keep(kLastNonFinite, row);
}

void Bucket::Add(const BlockRows& rows, size_t begin, size_t end) {
  constexpr size_t kFewPoints = 4;
  if (!rows.all_finite || end - begin <= kFewPoints) {
    for (size_t i = begin; i < end; ++i) Add(rows[i]);
    return;
  }
  const auto keep_extremes_of = [&](const double* values) {
    const Extremes extremes = FindExtremes({values + begin, values + end});
    KeepExtremes(rows[begin + extremes.lowest_at]);
    KeepExtremes(rows[begin + extremes.highest_at]);
  };
  Add(rows[begin]);
  keep_extremes_of(rows.columns.values.data());
  if (rows.smoothed != rows.columns.values.data()) keep_extremes_of(rows.smoothed);
  Keep(kLast, rows[end - 1]);
}

void Bucket::Add(uint64_t first_index, const BlockSummary& block) {
  Add({first_index, block.first, block.first.value});
  KeepExtremes({first_index + block.lowest_at, block.lowest, block.lowest.value});
  KeepExtremes({first_index + block.highest_at, block.highest, block.highest.value});
  Keep(kLast, {first_index + block.count - 1, block.last, block.last.value});
}

void Bucket::KeepExtremes(const Row& row) {
  if (!Has(kLowest) || row.point.value < rows_[kLowest].point.value) Keep(kLowest, row);
  if (!Has(kHighest) || row.point.value > rows_[kHighest].point.value) Keep(kHighest, row);
  if (!Has(kLowestSmoothed) || row.smoothed < rows_[kLowestSmoothed].smoothed) Keep(kLowestSmoothed, row);
  if (!Has(kHighestSmoothed) || row.smoothed > rows_[kHighestSmoothed].smoothed) Keep(kHighestSmoothed, row);
}

void Bucket::MoveTo(std::vector<Row>& out) {
  const auto old_size = static_cast<ptrdiff_t>(out.size());
  for (size_t role = 0; role < kRoleCount; ++role) {
    if (Has(static_cast<Role>(role))) out.push_back(rows_[role]);
  }
  filled_ = 0;
  std::ranges::sort(out.begin() + old_size, out.end(), {}, &Row::index);
  out.erase(std::ranges::unique(out.begin() + old_size, out.end(), {}, &Row::index).begin(), out.end());
}

}  // namespace tensorglass
