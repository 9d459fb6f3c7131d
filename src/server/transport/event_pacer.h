#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <list>
#include <optional>

#include "server/traffic.h"

namespace tensorglass::transport {

// Decides when each event stream is told of a change. A page that is told asks for all its charts, so the
// streams take turns, spaced by what a turn has lately cost. Under load pages then refresh less often, and
// each request is still answered at once. For the transport's thread alone, but for EndHandler.
class EventPacer {
 public:
  using Clock = std::chrono::steady_clock;

  // On the pacer's list for as long as it lives.
  class Stream {
   public:
    explicit Stream(EventPacer& pacer);
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    virtual ~Stream();

    // Sends what is new. Returns false if the client already knew all.
    virtual bool Tell() = 0;
    // Sends a comment, which keeps proxies from closing a quiet stream and finds out clients that have gone.
    virtual void Beat() = 0;

   private:
    EventPacer& pacer_;
    std::list<Stream*>::iterator place_;
  };

  explicit EventPacer(Traffic& traffic);

  void NoteChange() { needs_round_ = true; }
  // As work is queued for the handlers' threads, and once it is done, with the processor time that it took.
  void BeginHandler() { ++pending_handlers_; }
  void EndHandler(std::chrono::nanoseconds time);

  // Gives the next stream its turn, if that is due. Returns when to call again; empty until the next change.
  std::optional<Clock::time_point> Advance(Clock::time_point now);
  void BeatAll();

 private:
  Clock::duration GapAfterTurn();

  Traffic& traffic_;
  const int64_t cores_;
  std::list<Stream*> streams_;
  std::list<Stream*>::iterator next_ = streams_.end();
  bool needs_round_ = false;
  Clock::time_point round_began_;
  Clock::time_point rests_until_;
  Clock::time_point last_turn_;
  std::atomic<int> pending_handlers_ = 0;
  std::atomic<int64_t> handler_nanoseconds_ = 0;
  std::chrono::nanoseconds work_at_last_turn_{0};
  std::chrono::nanoseconds mean_gap_;
};

}  // namespace tensorglass::transport
