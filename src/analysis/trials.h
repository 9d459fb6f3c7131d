// The rows of a table of hyperparameters.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/summaries.h"
#include "store/store.h"

namespace tensorglass {

// A run that logged hyperparameters.
struct Trial {
  struct Metric {
    std::string folder;  // Of its run, from the trial's. Empty for the trial's own run and for its parent.
    std::string tag;
    Point last;  // The last standing point.
  };

  SharedRun run;
  HparamValues values;
  // Those whose curves are the trial's: its own, the runs below it, and the parent of PyTorch's sub-run.
  std::vector<SharedRun> runs;
  std::vector<Metric> metrics;
};

struct TrialTable {
  std::vector<Trial> trials;
  std::vector<std::string> failures;  // A sentence for each record that could not be decoded.
};

// Reads the hyperparameters from their files. Trials are in the order of `runs`.
TrialTable FindTrials(const std::vector<SharedRun>& runs, const TagTable& tags);

}  // namespace tensorglass
