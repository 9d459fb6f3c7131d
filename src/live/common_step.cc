#include "live/common_step.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace tensorglass::live {
namespace {

// A status is up to 1.25 s old, and a trainer sees a request within 0.25 s.
constexpr double kLeadSeconds = 2;
constexpr double kMostLeadSteps = 1e9;
constexpr double kMostRatioOfRates = 8;
constexpr int64_t kHighestStep = int64_t{1} << 61;

struct Member {
  size_t index = 0;
  int64_t step = 0;
  double rate = 0;
  bool is_paused = false;

  // The first step that it cannot have begun when it sees the request.
  int64_t Reach(double at_rate) const {
    return step + 1 +
           static_cast<int64_t>(std::clamp(std::ceil(at_rate * kLeadSeconds), 1.0, kMostLeadSteps));
  }
};

bool KeepsUp(const Member& member, const Member& leader) {
  if (member.Reach(member.rate) < leader.step) return false;
  const auto [slow, fast] = std::minmax(member.rate, leader.rate);
  return member.is_paused || leader.is_paused || slow <= 0 || fast <= kMostRatioOfRates * slow;
}

void Agree(const Command& command, std::span<const Member> group, std::vector<Command>& commands) {
  if (group.size() < 2 || std::ranges::all_of(group, &Member::is_paused)) return;
  double rate = 0;
  for (const Member& member : group) rate = std::max(rate, member.is_paused ? 0 : member.rate);
  const bool is_step = command.action == Command::Action::kStep;
  int64_t step = group.front().step + (is_step ? command.count : 0);
  for (const Member& member : group) {
    if (!member.is_paused) step = std::max(step, member.Reach(rate));
  }
  for (const Member& member : group)
    commands[member.index] = {.action = is_step ? Command::Action::kRunTo : command.action, .step = step};
}

}  // namespace

std::vector<Command> ShareCommand(const Command& command, std::span<const DebugStatus> workers) {
  std::vector<Command> commands(workers.size(), command);
  const bool is_open_pause = command.action == Command::Action::kPause && !command.step;
  if (!is_open_pause && command.action != Command::Action::kStep) return commands;

  std::vector<Member> rest;
  for (size_t i = 0; i < workers.size(); ++i) {
    const DebugStatus& status = workers[i];
    if (!status.step || *status.step > kHighestStep || status.is_evaluating) continue;
    rest.push_back({i, *status.step, status.steps_per_second, status.state == DebugStatus::State::kPaused});
  }
  std::ranges::sort(rest, std::greater(), &Member::step);
  while (!rest.empty()) {
    std::vector<Member> group;
    std::vector<Member> others;
    for (const Member& member : rest) (KeepsUp(member, rest.front()) ? group : others).push_back(member);
    Agree(command, group, commands);
    rest = std::move(others);
  }
  return commands;
}

}  // namespace tensorglass::live
