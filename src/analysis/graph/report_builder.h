#pragma once

#include <span>

#include "analysis/graph/placement.h"
#include "analysis/graph/report.h"
#include "model/step_trace.h"

namespace tensorglass {

// Takes one trace at a time, so that an average over many needs the memory of one.
class ReportBuilder {
 public:
  explicit ReportBuilder(const IndexedGraph& graph);

  // The step's costs count `weight` times. Returns the nodes that must have computed something in it, and
  // have no record.
  std::vector<NodeIndex> AddStep(StepTrace trace, double weight);

  GraphReport Finish(std::span<const LoggedPlacement> log);

 private:
  void AddOutcomes(const MatchedStep& step, const std::vector<Outcome>& outcomes);
  void AddCosts(const MatchedStep& step, double weight);
  void AddTransfers(const MatchedStep& step, double weight);
  void SumUp();

  const IndexedGraph& graph_;
  GraphReport report_;
  Placer placer_;
  int steps_ = 0;
};

}  // namespace tensorglass
