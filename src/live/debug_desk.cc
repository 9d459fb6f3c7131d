#include "live/debug_desk.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace tensorglass::live {
namespace {

// These keep the state file within what a viewer reads.
constexpr size_t kMostViewersBreakpoints = 96;
constexpr size_t kLongestSentence = 1000;
constexpr size_t kMostRemembered = 4096;

std::string Shortened(std::string sentence) {
  return sentence.size() <= kLongestSentence ? std::move(sentence)
                                             : sentence.substr(0, kLongestSentence) + "...";
}

}  // namespace

void DebugDesk::Announce() {
  const auto has_breakpoints = [](const auto& seat) { return !seat.second.breakpoints.empty(); };
  is_asked_ = !is_closed_ && (course_.is_heading_for_pause() || std::ranges::any_of(seats_, has_breakpoints));
  ++revision_;
  changed_.notify_all();
  wake_();
}

void DebugDesk::Start(std::vector<Condition> own, bool waits_at_start) {
  const std::scoped_lock lock(mutex_);
  own_ = std::move(own);
  if (waits_at_start) course_.WaitAtStart();
  Announce();
}

void DebugDesk::Describe(std::string framework, std::string detail) {
  const std::scoped_lock lock(mutex_);
  if (framework == shown_.framework && detail == shown_.detail) return;
  shown_.framework = std::move(framework);
  shown_.detail = std::move(detail);
  Announce();
}

bool DebugDesk::BeginStep(int64_t step, bool is_evaluation) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  if (is_evaluation) batch_ = evaluated_step_.exchange(step) == step ? batch_ + 1 : 0;
  step_.store(step, kRelaxed);
  is_evaluating_.store(is_evaluation, kRelaxed);
  has_step_.store(true, std::memory_order_release);
  if (!is_asked()) [[likely]]
    return false;
  const std::scoped_lock lock(mutex_);
  course_.BeginStep(step, is_evaluation);
  return true;
}

DebugDesk::Cause DebugDesk::DueCause() const {
  const std::scoped_lock lock(mutex_);
  return course_.due_cause();
}

DebugDesk::Cause DebugDesk::EndStep() {
  const std::scoped_lock lock(mutex_);
  course_.EndStep();
  return course_.due_cause();
}

std::vector<Breakpoint> DebugDesk::ListBreakpoints() const {
  std::vector<Breakpoint> breakpoints;
  for (const auto& [viewer, seat] : seats_) {
    for (const Condition& condition : seat.breakpoints) breakpoints.push_back({condition, viewer});
  }
  return breakpoints;
}

std::vector<Breakpoint> DebugDesk::ViewersBreakpoints() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Breakpoint> breakpoints = ListBreakpoints();
  breakpoints.resize(std::min(breakpoints.size(), kMostViewersBreakpoints));
  return breakpoints;
}

std::vector<std::string> DebugDesk::Keep() {
  const std::scoped_lock lock(mutex_);
  has_new_keep_ = false;
  std::vector<std::string> patterns;
  for (const auto& [viewer, seat] : seats_) {
    if (!seat.keep.empty()) patterns.push_back(seat.keep);
  }
  return patterns;
}

void DebugDesk::ExpectPause() {
  const std::scoped_lock lock(mutex_);
  expects_pause_ = true;
  Announce();
}

void DebugDesk::EndExpectation() {
  expects_pause_ = false;
  if (withheld_trip_) shown_.tripped = std::exchange(withheld_trip_, std::nullopt);
}

void DebugDesk::ReportTrip(Trip trip, bool is_armed) {
  const std::scoped_lock lock(mutex_);
  trip.reason = Shortened(std::move(trip.reason));
  (expects_pause_ ? withheld_trip_ : shown_.tripped) = std::move(trip);
  if (!is_armed) own_.clear();
  Announce();
}

std::optional<std::string> DebugDesk::WaitForCapturePath(Seconds patience) {
  std::unique_lock lock(mutex_);
  if (capture_path_.empty() && !path_asked_at_) {
    Announce();
    path_asked_at_ = revision_;
  }
  const auto is_known = [&] {
    return !capture_path_.empty() || is_closed_ || attempted_revision_ >= path_asked_at_;
  };
  if (!changed_.wait_for(lock, patience, is_known)) return std::nullopt;
  path_asked_at_.reset();
  has_new_path_ = false;
  return capture_path_;
}

bool DebugDesk::EnterPause(int64_t step, Cause cause, std::string reason, std::vector<std::string> viewers,
                           std::string problem) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(viewers, [&](const std::string& viewer) { return !seats_.contains(viewer); });
  if (is_closed_ || !course_.EnterPause(cause, viewers)) return false;
  EndExpectation();
  step_ = step;
  ++shown_.pause;
  shown_.reason = Shortened(std::move(reason));
  shown_.problem = Shortened(std::move(problem));
  rate_.Suspend();
  Announce();
  unseen_pause_at_ = revision_;
  return true;
}

bool DebugDesk::NeedsRewrite() const { return course_.is_paused() && (has_new_keep_ || has_new_path_); }

DebugDesk::News DebugDesk::WaitInPause(Seconds patience) {
  std::unique_lock lock(mutex_);
  const auto was_attempted = [&] { return unseen_pause_at_ && attempted_revision_ >= *unseen_pause_at_; };
  changed_.wait_for(lock, patience,
                    [&] { return !course_.is_paused() || was_attempted() || NeedsRewrite(); });
  if (!course_.is_paused()) return News::kOver;
  if (was_attempted())
    return written_revision_ >= std::exchange(unseen_pause_at_, std::nullopt) ? News::kSeen : News::kUnseen;
  is_rewriting_ = NeedsRewrite();
  return is_rewriting_ ? News::kRewrite : News::kNone;
}

void DebugDesk::RenewPause(std::string problem) {
  const std::scoped_lock lock(mutex_);
  is_rewriting_ = false;
  ++shown_.pause;
  shown_.problem = Shortened(std::move(problem));
  Announce();
}

void DebugDesk::LeavePause() {
  const std::scoped_lock lock(mutex_);
  course_.LeavePause();
  EndExpectation();
  is_rewriting_ = false;
  path_asked_at_.reset();
  Announce();
}

void DebugDesk::Take(const std::string& viewer, const ControlRequest& request, const std::string& session) {
  const std::scoped_lock lock(mutex_);
  if (const auto taken = taken_.find(viewer); taken != taken_.end() && taken->second == request.revision)
    return;
  taken_[viewer] = request.revision;
  Seat& seat = seats_[viewer];
  has_new_keep_ |= !request.keep.empty() && request.keep != seat.keep;
  seat = {request.breakpoints, request.keep};
  for (const auto& [revision, command] : request.commands) {
    if (request.session != session || revision <= obeyed_[viewer]) continue;
    obeyed_[viewer] = revision;
    course_.Obey(viewer, command);
  }
  if (obeyed_.size() > kMostRemembered)
    obeyed_.erase(std::ranges::min_element(obeyed_, {}, [](const auto& entry) { return entry.second; }));
  if (request.is_released) Unseat(viewer);
  Announce();
}

void DebugDesk::Unseat(const std::string& viewer) {
  seats_.erase(viewer);
  course_.Forget(viewer);
}

void DebugDesk::Dismiss(const std::string& viewer) {
  const std::scoped_lock lock(mutex_);
  if (taken_.erase(viewer) == 0) return;
  Unseat(viewer);
  Announce();
}

bool DebugDesk::IsAttended() const {
  const std::scoped_lock lock(mutex_);
  return !seats_.empty() || course_.is_paused();
}

DebugDesk::Bulletin DebugDesk::Read() {
  const std::scoped_lock lock(mutex_);
  // A viewer that sees its request taken may open the capture, which must then be the new one.
  if (!NeedsRewrite() && !is_rewriting_) shown_.taken = taken_;
  DebugStatus status = shown_;
  course_.Describe(status);
  if (expects_pause_) {
    status.state = DebugStatus::State::kPausing;
    status.cause = Cause::kBreakOn;
    status.pauses_at = step_.load();
  }
  status.has_capture = course_.is_paused() && status.problem.empty();
  if (!course_.is_paused()) status.reason = status.problem = "";
  if (has_step_) {
    status.step = step_.load();
    status.is_evaluating = is_evaluating_;
    if (status.is_evaluating) status.batch = batch_.load();
    if (!course_.is_paused()) rate_.Look(*status.step, Clock::now());
  }
  // Viewers choose a step ahead by this rate, so one that is too low must not linger.
  status.steps_per_second = rate_.value();
  if (rate_.value() > 1.5 * announced_rate_ + 1) ++revision_;
  announced_rate_ = rate_.value();

  for (const Condition& condition : own_) status.breakpoints.push_back({condition, ""});
  for (Breakpoint& breakpoint : ListBreakpoints()) status.breakpoints.push_back(std::move(breakpoint));
  if (status.breakpoints.size() > own_.size() + kMostViewersBreakpoints) {
    status.breakpoints.resize(own_.size() + kMostViewersBreakpoints);
    status.problem =
        fmt::format("Only {} of the viewers' breakpoints are checked. Remove some.", kMostViewersBreakpoints);
  }
  return {std::move(status), revision_, course_.is_paused() || path_asked_at_.has_value()};
}

void DebugDesk::SetCapturePath(std::string path) {
  const std::scoped_lock lock(mutex_);
  has_new_path_ = !path.empty();
  capture_path_ = std::move(path);
  changed_.notify_all();
}

void DebugDesk::MarkPublished(uint64_t revision, bool is_written) {
  const std::scoped_lock lock(mutex_);
  attempted_revision_ = revision;
  if (is_written) written_revision_ = revision;
  changed_.notify_all();
}

void DebugDesk::Close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  course_ = {};
  EndExpectation();
  seats_.clear();
  Announce();
}

}  // namespace tensorglass::live
