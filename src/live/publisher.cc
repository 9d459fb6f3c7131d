#include "live/publisher.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <set>
#include <utility>

#include "base/background_thread.h"
#include "base/thread_time.h"
#include "live/audience.h"
#include "live/control_inbox.h"
#include "live/recording_desk.h"
#include "live/worker_folder.h"

namespace tensorglass::live {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

// Of the training thread's time. Below the 5% that is promised, since not all of a frame's cost is timed.
constexpr double kBudget = 0.04;
// The most that is charged for a tensor's first fetch, which may compile code or touch new memory.
constexpr Seconds kMostFirstCost = 20ms;
constexpr Seconds kMostSuddenCost = 200ms;
constexpr auto kPauseUnwatched = 250ms;
constexpr auto kPauseWatched = 25ms;
constexpr auto kFastestBeat = 1s;
constexpr auto kTrimPause = 10s;
// Where sizes vary, as with sequences, every frame leaves spare buffers that no later one fits.
constexpr int kMostFramesUntrimmed = 4;
constexpr Clock::rep kNever = Clock::time_point::max().time_since_epoch().count();

// Grows in the child of each fork.
constinit std::atomic<unsigned> fork_generation = 0;

}  // namespace

struct Publisher::Shared {
  // When the next frame may start, in ticks of the clock.
  std::atomic<Clock::rep> due = kNever;
  std::atomic<int64_t> step = 0;
  std::atomic<bool> has_step = false;
  const std::shared_ptr<BufferPool> pool = std::make_shared<BufferPool>();
  // It takes the lock below while it holds its own, so it is never called with that one held.
  std::optional<DebugDesk> desk;
  RecordingDesk recording_desk;

  std::mutex mutex;
  std::condition_variable changed;
  std::vector<TensorInfo> catalog;
  StringMap<size_t> index_of;
  bool catalog_has_changed = true;
  Audience::Plan plan;
  // The frame that the trainer is filling, and who it is for. One that the trainer drops is forgotten.
  std::weak_ptr<Capture> open_capture;
  std::vector<std::string> open_for;
  std::shared_ptr<Capture> delivered;
  Seconds delivered_cost{};
  bool has_debug_news = false;
  bool is_finishing = false;
  bool is_done = false;

  void Declare(TensorInfo tensor) {
    const auto [entry, is_new] = index_of.try_emplace(tensor.name, catalog.size());
    if (is_new) catalog.emplace_back();
    catalog_has_changed |= is_new || catalog[entry->second] != tensor;
    catalog[entry->second] = std::move(tensor);
  }
};

// The background thread's work.
class Publisher::Loop {
 public:
  Loop(std::shared_ptr<Shared> shared, std::string run_folder)
      : shared_(std::move(shared)), folder_(std::move(run_folder)) {}

  void Run() {
    // So that waking this thread never takes the processor from the training thread.
    const sched_param no_priority{};
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &no_priority);
    for (bool is_last = false; !is_last;) {
      try {
        is_last = TakeNews();
        if (is_last || Clock::now() >= next_look_) LookAtFolder(is_last);
        if (!is_last) PlanFrame();
        if (audience_) SendFrames();
      } catch (const std::exception&) {
        // Memory ran out, most likely. Letting go of the viewers' frames is all that can help.
        if (audience_) audience_->Dismiss();
        next_look_ = Clock::now() + kPauseUnwatched;
      }
      if (!is_last) Wait();
    }
    if (audience_) audience_->Dismiss();
    if (inbox_) inbox_->Clear();
    const std::scoped_lock lock(shared_->mutex);
    shared_->is_done = true;
    shared_->changed.notify_all();
  }

 private:
  // Returns whether the trainer has finished.
  bool TakeNews() {
    std::unique_lock lock(shared_->mutex);
    const bool is_finishing = shared_->is_finishing;
    if (std::exchange(shared_->has_debug_news, false)) next_look_ = {};
    if (!shared_->delivered) return is_finishing;
    const std::shared_ptr<Capture> capture = std::move(shared_->delivered);
    const std::vector<std::string> viewers = std::move(shared_->open_for);
    const Seconds cost = shared_->delivered_cost;
    const StringMap<Result<Snapshot>> results = capture->TakeResults();
    for (const auto& [name, result] : results) {
      // Only now is the shape of a function's result known, or the size of a batch.
      const auto listed = shared_->index_of.find(name);
      if (!result || listed == shared_->index_of.end()) continue;
      const std::optional<Shape>& shape = shared_->catalog[listed->second].shape;
      if (!shape || !CountValues(*shape)) shared_->Declare(result->info);
    }
    lock.unlock();
    ++frames_untrimmed_;
    Charge(*capture, cost);
    if (audience_) audience_->Receive(viewers, capture->start(), results);
    return is_finishing;
  }

  // Puts the next frame off until the training has had its share of time. Some credit absorbs jitter.
  void Charge(const Capture& capture, Seconds cost) {
    constexpr auto kMostCredit = 200ms;
    cost += std::exchange(drawing_cost_, {});
    bool is_first = false;
    for (const TensorInfo& tensor : capture.wanted()) is_first |= fetched_.insert(tensor.name).second;
    if (is_first) cost = std::min(cost, kMostFirstCost);
    // The process may have been suspended meanwhile. A cost far above any before counts once it recurs.
    cost = std::min(cost, std::max(kMostSuddenCost, 4 * highest_cost_));
    highest_cost_ = std::max(highest_cost_, cost);
    usual_cost_ = is_first ? cost : 0.75 * usual_cost_ + 0.25 * cost;
    affordable_ = std::max(affordable_, capture.start() - kMostCredit) +
                  std::chrono::duration_cast<Clock::duration>(cost / kBudget);
  }

  // Long drawing slows the training too, through the memory and the core that they may share.
  void SendFrames() {
    constexpr Seconds kUnfelt = 10ms;
    constexpr double kShareFelt = 0.3;
    const Seconds start = ThreadTime();
    audience_->SendFrames(shared_->step, kBudget / std::max(usual_cost_.count(), 1e-6));
    drawing_cost_ = std::max<Seconds>(drawing_cost_, kShareFelt * (ThreadTime() - start - kUnfelt));
  }

  void LookAtFolder(bool is_last) {
    const Clock::time_point now = Clock::now();
    if (inbox_) inbox_->Read();
    DebugDesk::Bulletin debug = shared_->desk ? shared_->desk->Read() : DebugDesk::Bulletin();
    const std::optional<int64_t> step =
        shared_->has_step ? std::optional(shared_->step.load()) : debug.status.step;
    // A hook may have announced a step that never came.
    if (is_last) debug.status.step = step;
    const bool catalog_has_changed = CopyCatalog();
    is_catalog_unwritten_ |= catalog_has_changed;
    const bool has_moved = step != beaten_step_ || debug.status.batch != beaten_debug_.status.batch;
    const bool has_news = has_moved || is_catalog_unwritten_;
    const bool is_urgent = is_last || catalog_has_changed || debug.revision != beaten_debug_.revision;
    if (is_urgent || now - last_beat_ >= (has_news ? kFastestBeat : kSlowestBeat)) {
      KeepFolder(has_moved, debug.needs_folder);
      ExchangeRecording();  // First, so that a viewer who reads the state finds this no older.
      folder_.set_viewers(audience_ ? audience_->size() : 0);
      if (shared_->desk) folder_.set_debug(debug.status);
      const bool is_written = folder_.Beat(step, is_last, is_catalog_unwritten_ ? &catalog_ : nullptr);
      is_catalog_unwritten_ &= !is_written;
      if (shared_->desk) shared_->desk->MarkPublished(debug.revision, is_written);
      beaten_step_ = step;
      beaten_debug_ = std::move(debug);
      last_beat_ = now;
    } else {
      ExchangeRecording();
    }
    if (audience_)
      audience_->ReadRequests([this](const std::string& name) { return SizeOf(name); }, catalog_has_changed);
    TrimIfDue(now);
    const bool is_watched = (audience_ && audience_->size() > 0) || (inbox_ && shared_->desk->IsAttended());
    next_look_ = now + (is_watched ? kPauseWatched : kPauseUnwatched);
  }

  void TrimIfDue(Clock::time_point now) {
    if (now - last_trim_ <= kTrimPause && frames_untrimmed_ < kMostFramesUntrimmed) return;
    frames_untrimmed_ = 0;
    shared_->pool->Trim();
    last_trim_ = now;
  }

  void ExchangeRecording() {
    if (const std::optional<Channel>& channel = folder_.channel(); channel && shared_->desk)
      shared_->recording_desk.Exchange(*channel, folder_.session());
  }

  void KeepFolder(bool has_moved, bool is_waiting) {
    // A folder that was deleted or taken comes back only for a training that goes on after that, or waits.
    is_folder_unwanted_ = (folder_.Verify() || (is_folder_unwanted_ && !has_moved)) && !is_waiting;
    if (!folder_.channel()) {
      audience_.reset();
      inbox_.reset();
    }
    if (is_folder_unwanted_ || !folder_.Claim()) return;
    audience_.emplace(*folder_.channel(), folder_.session());
    if (shared_->desk) inbox_.emplace(*folder_.channel(), folder_.session(), *shared_->desk);
    shared_->recording_desk.ForgetFolder();
    is_catalog_unwritten_ = true;
  }

  bool CopyCatalog() {
    const std::scoped_lock lock(shared_->mutex);
    if (!std::exchange(shared_->catalog_has_changed, false)) return false;
    catalog_ = shared_->catalog;
    return true;
  }

  std::optional<size_t> SizeOf(const std::string& name) const {
    const auto tensor = std::ranges::find(catalog_, name, &TensorInfo::name);
    if (tensor == catalog_.end()) return std::nullopt;
    Shape known = tensor->shape.value_or(Shape());
    std::erase(known, -1);
    return CountValues(known).value_or(0);
  }

  void PlanFrame() {
    const std::optional<Audience::Plan> plan = audience_ ? audience_->PlanFrame(affordable_) : std::nullopt;
    const std::scoped_lock lock(shared_->mutex);
    if (!shared_->open_capture.expired() || shared_->delivered) return;
    shared_->plan = plan.value_or(Audience::Plan());
    shared_->due = plan ? plan->due.time_since_epoch().count() : kNever;
  }

  void Wait() {
    std::unique_lock lock(shared_->mutex);
    shared_->changed.wait_for(lock, next_look_ - Clock::now(), [&] {
      return shared_->delivered || shared_->has_debug_news || shared_->is_finishing;
    });
  }

  const std::shared_ptr<Shared> shared_;
  WorkerFolder folder_;
  std::optional<Audience> audience_;
  std::optional<ControlInbox> inbox_;
  std::vector<TensorInfo> catalog_;
  bool is_catalog_unwritten_ = false;
  bool is_folder_unwanted_ = false;
  std::optional<int64_t> beaten_step_;
  DebugDesk::Bulletin beaten_debug_;
  std::set<std::string> fetched_;
  Seconds usual_cost_{};
  Seconds highest_cost_{};
  Seconds drawing_cost_{};  // Yet to be charged.
  Clock::time_point affordable_;
  Clock::time_point next_look_;
  Clock::time_point last_beat_;
  Clock::time_point last_trim_;
  int frames_untrimmed_ = 0;
};

Publisher::Publisher(std::string run_folder, Debugging debugging) : shared_(std::make_shared<Shared>()) {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] { pthread_atfork(nullptr, nullptr, [] { ++fork_generation; }); });
  generation_ = fork_generation;
  if (debugging == Debugging::kYes) {
    shared_->desk.emplace([shared = shared_.get()] {
      const std::scoped_lock lock(shared->mutex);
      shared->has_debug_news = true;
      shared->changed.notify_all();
    });
  }
  const bool has_started = StartBackgroundThread(
      [shared = shared_, folder = std::move(run_folder)] { Loop(shared, folder).Run(); });
  if (has_started) return;
  shared_->is_done = true;
  if (shared_->desk) shared_->desk->Close();
}

Publisher::~Publisher() { Finish(); }

// The child of a fork lacks the thread, which may have held the lock.
bool Publisher::IsInert() const { return fork_generation.load(std::memory_order_relaxed) != generation_; }

void Publisher::Declare(TensorInfo tensor) {
  if (IsInert()) return;
  tensor.name = EscapeInvalidUtf8(tensor.name);
  const std::scoped_lock lock(shared_->mutex);
  shared_->Declare(std::move(tensor));
}

void Publisher::Forget(const std::string& name) {
  if (IsInert()) return;
  const std::scoped_lock lock(shared_->mutex);
  const auto entry = shared_->index_of.find(name);
  if (entry == shared_->index_of.end()) return;
  const size_t removed = entry->second;
  shared_->index_of.erase(entry);
  shared_->catalog.erase(shared_->catalog.begin() + static_cast<ptrdiff_t>(removed));
  for (auto& [other, index] : shared_->index_of) index -= index > removed ? 1 : 0;
  shared_->catalog_has_changed = true;
}

std::shared_ptr<Capture> Publisher::BeginFrame(int64_t step) {
  shared_->step.store(step, std::memory_order_relaxed);
  shared_->has_step.store(true, std::memory_order_release);
  const Clock::rep due = shared_->due.load(std::memory_order_relaxed);
  if (due == kNever || Clock::now().time_since_epoch().count() < due || IsInert()) [[likely]]
    return nullptr;

  const std::scoped_lock lock(shared_->mutex);
  if (shared_->due.exchange(kNever) == kNever || shared_->is_finishing) return nullptr;
  std::vector<TensorInfo> wanted;
  for (const std::string& name : shared_->plan.names) {
    const auto listed = shared_->index_of.find(name);
    if (listed != shared_->index_of.end()) wanted.push_back(shared_->catalog[listed->second]);
  }
  auto capture = std::make_shared<Capture>(step, std::move(wanted), shared_->pool);
  shared_->open_capture = capture;
  shared_->open_for = shared_->plan.viewers;
  return capture;
}

void Publisher::EndFrame(std::shared_ptr<Capture> capture, double seconds) {
  if (IsInert()) return;
  const std::scoped_lock lock(shared_->mutex);
  if (capture != shared_->open_capture.lock()) return;
  shared_->open_capture.reset();
  shared_->delivered = std::move(capture);
  shared_->delivered_cost = Seconds(seconds);
  shared_->changed.notify_all();
}

void Publisher::CancelFrame(const Capture& capture) {
  if (IsInert()) return;
  const std::scoped_lock lock(shared_->mutex);
  if (&capture == shared_->open_capture.lock().get()) shared_->open_capture.reset();
}

DebugDesk* Publisher::desk() { return shared_->desk && !IsInert() ? &*shared_->desk : nullptr; }

RecordingDesk* Publisher::recording_desk() { return desk() != nullptr ? &shared_->recording_desk : nullptr; }

void Publisher::Finish() {
  if (IsInert()) return;
  if (shared_->desk) shared_->desk->Close();
  std::unique_lock lock(shared_->mutex);
  if (std::exchange(shared_->is_finishing, true)) return;
  shared_->changed.notify_all();
  // A dead mount must not hold up the end of training.
  shared_->changed.wait_for(lock, 5s, [&] { return shared_->is_done; });
}

}  // namespace tensorglass::live
