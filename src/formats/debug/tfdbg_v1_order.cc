#include "formats/debug/tfdbg_v1_order.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "formats/debug/tfdbg_ops.h"

namespace tensorglass::tfdbg::v1 {
namespace {

class Orderer {
 public:
  Orderer(const std::vector<WatchedOutput>& watched, const RunGraph& graph)
      : watched_(watched), graph_(graph) {
    for (size_t i = 0; i < watched.size(); ++i) {
      for (size_t k = 0; k < watched[i].series.executions.size(); ++k) tensors_.push_back({i, k});
    }
    std::ranges::stable_sort(tensors_, {}, [this](const OrderedTensor& tensor) { return TimeOf(tensor); });
    for (size_t i = 0; i < tensors_.size(); ++i) positions_[watched[tensors_[i].watched].output].push_back(i);
  }

  std::vector<OrderedTensor> Run() {
    for (const auto& [output, takers] : positions_) {
      for (std::vector<Output>& sources : graph_.InputsOf(output.node)) {
        const std::vector<size_t> offers = OffersOf(std::move(sources));
        for (size_t k = 0; k < takers.size(); ++k)
          tensors_[takers[k]].inputs.push_back(Pick(offers, takers, k));
      }
    }
    placed_.resize(tensors_.size());
    is_visited_.resize(tensors_.size());
    for (size_t i = 0; i < tensors_.size(); ++i) PlaceAfterInputs(i);
    return std::move(ordered_);
  }

 private:
  uint64_t TimeOf(const OrderedTensor& tensor) const {
    return watched_[tensor.watched].series.executions[tensor.execution].time;
  }

  // All the tensors that an input may have been, by time.
  std::vector<size_t> OffersOf(std::vector<Output> sources) const {
    std::vector<size_t> offers;
    for (const Output source : LookThrough(
             std::move(sources), [this](Output output) { return positions_.contains(output); },
             [this](Output output) { return graph_.PassedOnBy(output); })) {
      const std::vector<size_t>& more = positions_.at(source);
      offers.insert(offers.end(), more.begin(), more.end());
    }
    std::ranges::sort(offers);
    return offers;
  }

  // tfdbg runs a loop's iterations one at a time, so within a loop the counts are surer than the times. A
  // loop's head runs once more than its body.
  static std::optional<size_t> Pick(const std::vector<size_t>& offers, const std::vector<size_t>& takers,
                                    size_t k) {
    if (offers.empty()) return std::nullopt;
    if (offers.size() == takers.size() || (takers.size() > 1 && offers.size() == takers.size() + 1))
      return offers[k];
    const auto later = std::ranges::lower_bound(offers, takers[k]);
    return later == offers.begin() ? offers.front() : *(later - 1);
  }

  // Without recursion, as a chain can be as long as the run.
  void PlaceAfterInputs(size_t first) {
    if (is_visited_[first]) return;
    is_visited_[first] = true;
    for (std::vector<std::pair<size_t, size_t>> path = {{first, 0}}; !path.empty();) {
      const auto [current, next_input] = path.back();
      OrderedTensor& tensor = tensors_[current];
      if (next_input < tensor.inputs.size()) {
        ++path.back().second;
        if (const std::optional<size_t> input = tensor.inputs[next_input]; input && !is_visited_[*input]) {
          is_visited_[*input] = true;
          path.emplace_back(*input, 0);
        }
        continue;
      }
      // An input that has no place yet closes a cycle, and so was picked wrongly.
      for (std::optional<size_t>& input : tensor.inputs) input = input ? placed_[*input] : std::nullopt;
      placed_[current] = ordered_.size();
      ordered_.push_back(std::move(tensor));
      path.pop_back();
    }
  }

  const std::vector<WatchedOutput>& watched_;
  const RunGraph& graph_;
  std::vector<OrderedTensor> tensors_;  // By time.
  std::map<Output, std::vector<size_t>> positions_;
  std::vector<bool> is_visited_;
  std::vector<std::optional<size_t>> placed_;
  std::vector<OrderedTensor> ordered_;
};

}  // namespace

std::vector<OrderedTensor> PutInOrder(const std::vector<WatchedOutput>& watched, const RunGraph& graph) {
  return Orderer(watched, graph).Run();
}

}  // namespace tensorglass::tfdbg::v1
