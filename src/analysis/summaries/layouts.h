// The one layout of custom charts that the layouts of all runs add up to.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/summary_series.h"
#include "formats/summaries/layout.h"
#include "store/store.h"

namespace tensorglass {

struct BadLayout {
  JudgedItem item;  // Lasts as long as its run.
  TagId tag;
  std::string cause;
};

struct MergedLayout {
  ChartLayout layout;
  std::vector<BadLayout> bad;
  std::vector<RunId> runs;  // Those that have logged a layout.
};

enum class LayoutsOfRun {
  kLast,  // As in TensorBoard.
  // PyTorch's add_custom_scalars_multilinechart writes a layout for each chart. A chart replaces those of
  // its title in the run's earlier layouts.
  kAll,
};

// Takes runs in the order of their names. Categories of one title become one, without repeated charts.
MergedLayout MergeLayouts(const std::vector<SharedRun>& runs, LayoutsOfRun which);

struct PatternMatches {
  std::vector<std::string_view> tags;
  std::vector<std::string> problems;  // Sentences, as of a pattern that is not a usable regex.
};

// Finds the tags of multiline charts. All its charts share a limit on time and on matches, past which they
// get a problem. For one thread.
class TagMatcher {
 public:
  explicit TagMatcher(std::vector<std::string> tags);
  TagMatcher(const TagMatcher&) = delete;
  TagMatcher& operator=(const TagMatcher&) = delete;

  // By pattern, and then in the tags' order. A pattern also matches the tag that it spells, as "acc (top 1)".
  PatternMatches Match(const std::vector<std::string>& patterns);

 private:
  // Indices into the tags. Fails past a limit.
  Result<std::set<size_t>> Find(const std::string& text, std::vector<std::string>& problems);
  Result<void> CheckLimits() const;

  const std::vector<std::string> tags_;
  std::map<std::string_view, size_t> index_of_tag_;
  const double deadline_;
  size_t matches_ = 0;
};

}  // namespace tensorglass
