// Reads logs once, in two steps, so that the caller can choose among the runs before any file is opened. Each
// step works on the calling thread, leaves no thread behind, and returns early if it is asked to stop.
#pragma once

#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "ingest/log_roots.h"
#include "ingest/run_follower.h"
#include "store/store.h"

namespace tensorglass {

struct FoundRun {
  std::string name;
  RunListing listing;
};

// Gives the store the dumps, the live folders and the findings about folders. A root that is a file is taken
// for an event file, unless it is named like a dump's.
std::vector<FoundRun> FindRuns(Store& store, const std::vector<LogRoot>& roots, const std::stop_token& stop);

// Uses all cores, and counts its progress in the store. After a stop, the store's runs may lack points.
void LoadRuns(Store& store, std::span<const FoundRun> runs, const std::stop_token& stop);

}  // namespace tensorglass
