#include "analysis/debug/dump_doctor.h"

namespace tensorglass::debug {

std::vector<Finding> DiagnoseDumps(const std::vector<ListedDump>& dumps,
                                   const std::function<void(size_t done)>& on_progress) {
  std::vector<Finding> findings;
  for (size_t i = 0; i < dumps.size(); ++i) {
    on_progress(i);
    // A paused worker deletes its capture when it goes on.
    if (!dumps[i].worker.empty()) continue;
    const DumpPlace& place = dumps[i].place;
    if (const Result<OpenedDump> opened = DumpLibrary().Open(place, Allowance())) {
      const std::vector<Finding>& own = opened->dump->index().findings;
      findings.insert(findings.end(), own.begin(), own.end());
    } else {
      findings.push_back({problems::kBadDump, place.path, opened.error(),
                          "If it is a copy, copy it again. Otherwise dump or capture the step anew."});
    }
  }
  return findings;
}

}  // namespace tensorglass::debug
