#include "server/transport/event_pacer.h"

#include <algorithm>
#include <utility>

#include "base/machine.h"
#include "base/thread_time.h"

namespace tensorglass::transport {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

constexpr auto kShortestRound = 40ms;
constexpr auto kFirstGap = 10ms;
constexpr auto kLongestGap = 100ms;
// Refreshes take about a quarter of the server, which leaves queues short and room for what users ask.
constexpr int kGapPerWork = 4;
constexpr int kTurnsRemembered = 8;
// The charts that two pages have in flight.
constexpr int kBacklogHandlers = 8;
constexpr auto kBacklogRest = 2ms;

}  // namespace

// At the front, where the present round has passed, since a stream starts with an event of its own.
EventPacer::Stream::Stream(EventPacer& pacer)
    : pacer_(pacer), place_(pacer.streams_.insert(pacer.streams_.begin(), this)) {
  ++pacer_.traffic_.streams;
}

EventPacer::Stream::~Stream() {
  if (pacer_.next_ == place_) ++pacer_.next_;
  pacer_.streams_.erase(place_);
  --pacer_.traffic_.streams;
}

EventPacer::EventPacer(Traffic& traffic)
    : traffic_(traffic), cores_(static_cast<int64_t>(AvailableCores())), mean_gap_(kFirstGap) {}

void EventPacer::EndHandler(nanoseconds time) {
  handler_nanoseconds_ += time.count();
  --pending_handlers_;
}

std::optional<EventPacer::Clock::time_point> EventPacer::Advance(Clock::time_point now) {
  if (now < rests_until_) return rests_until_;
  if (next_ == streams_.end()) {
    if (!std::exchange(needs_round_, false)) return std::nullopt;
    next_ = streams_.begin();
    round_began_ = now;
  }
  // A round's first charts are computed and the rest are shared, so the gaps before say nothing of its start.
  const bool is_backlogged = streams_.size() > 1 && pending_handlers_ >= kBacklogHandlers;
  if (is_backlogged && now < last_turn_ + kLongestGap) return now + kBacklogRest;
  bool has_told = false;
  while (!has_told && next_ != streams_.end()) has_told = (*next_++)->Tell();
  if (has_told) {
    needs_round_ = true;  // What it was told may be as old as the round.
    last_turn_ = now;
    rests_until_ = now + GapAfterTurn();
  }
  if (next_ == streams_.end()) rests_until_ = std::max(rests_until_, round_began_ + kShortestRound);
  return rests_until_;
}

void EventPacer::BeatAll() {
  for (Stream* stream : streams_) stream->Beat();
}

EventPacer::Clock::duration EventPacer::GapAfterTurn() {
  const nanoseconds work = ThreadTime() + nanoseconds(handler_nanoseconds_ / cores_);
  const nanoseconds cost = work - std::exchange(work_at_last_turn_, work);
  if (streams_.size() == 1) return 0ns;  // A page paces itself.
  const nanoseconds gap = std::min<nanoseconds>(cost * kGapPerWork, kLongestGap);
  mean_gap_ += (gap - mean_gap_) / kTurnsRemembered;
  return mean_gap_;
}

}  // namespace tensorglass::transport
