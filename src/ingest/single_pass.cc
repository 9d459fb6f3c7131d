#include "ingest/single_pass.h"

#include <utility>

#include "base/machine.h"
#include "ingest/bucket_roots.h"
#include "ingest/event_prefetcher.h"
#include "ingest/folder_tree.h"
#include "ingest/index.h"

namespace tensorglass {

std::vector<FoundRun> FindRuns(Store& store, const std::vector<LogRoot>& roots, const std::stop_token& stop) {
  std::vector<FoundRun> runs;
  ListBuckets(roots, stop);
  FolderTree tree(roots, nullptr, nullptr);
  WalkResult walked = tree.Walk(
      [&](const RunFolder& folder) {
        runs.push_back({folder.name, {folder.path, folder.files, std::string(folder.real_path)}});
      },
      stop);
  store.SetLiveFolders(std::move(walked.live_folders));
  store.SetDumpPlaces(std::move(walked.dump_places));
  store.SetFolderFindings(std::move(walked.findings));
  return runs;
}

void LoadRuns(Store& store, std::span<const FoundRun> runs, const std::stop_token& stop) {
  EventPrefetcher prefetcher;
  for (const FoundRun& run : runs) {
    if (stop.stop_requested()) return;
    prefetcher.Announce(run.listing.path, run.listing.file_names);
    store.AddProgress({.runs_total = 1, .bytes_total = TotalSize(run.listing)});
  }
  ThreadPool pool(AvailableCores());
  RangeScanner scanner(store.tags(), pool, {}, stop);
  pool.ParallelFor(runs.size(), [&](size_t i) {
    if (stop.stop_requested()) return;
    RunFollower follower(scanner, pool);
    follower.Refresh(runs[i].listing, {.all = true},
                     [&](uint64_t bytes) { store.AddProgress({.bytes_done = bytes}); });
    store.Publish(runs[i].name, runs[i].listing.path, follower.files());
    store.AddProgress({.runs_done = 1});
  });
  if (!stop.stop_requested()) FinishIndex();
  store.SetFindingsOf("index", IndexFindings());
  store.AddProgress({.done = true});
}

}  // namespace tensorglass
