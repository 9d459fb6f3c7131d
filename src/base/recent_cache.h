#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include "base/result.h"

namespace tensorglass {

// Keeps the values that were used last. Thread-safe: callers that ask for one key share one computation,
// and hold up no others.
template <class Value>
class RecentCache {
 public:
  explicit RecentCache(size_t capacity) : capacity_(capacity) {}

  // `compute` returns a Result of what makes a Value. A failure is not kept, since a disk may recover.
  template <class Compute>
  Result<std::shared_ptr<const Value>> Get(const std::string& key, const Compute& compute) {
    const std::shared_ptr<Slot> slot = Touch(key);
    const std::scoped_lock lock(slot->mutex);
    if (!slot->value) {
      auto computed = compute();
      if (!computed) return Failure(std::move(computed.error()));
      slot->value = std::make_shared<const Value>(std::move(*computed));
    }
    return slot->value;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<const Value> value;
  };
  using Entries = std::list<std::pair<std::string, std::shared_ptr<Slot>>>;

  std::shared_ptr<Slot> Touch(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = by_key_.find(key); known != by_key_.end()) {
      entries_.splice(entries_.begin(), entries_, known->second);
      return entries_.front().second;
    }
    if (entries_.size() == capacity_) {
      by_key_.erase(entries_.back().first);
      entries_.pop_back();
    }
    entries_.emplace_front(key, std::make_shared<Slot>());
    by_key_.emplace(key, entries_.begin());
    return entries_.front().second;
  }

  const size_t capacity_;
  std::mutex mutex_;
  Entries entries_;  // The last used first.
  std::unordered_map<std::string, typename Entries::iterator> by_key_;
};

}  // namespace tensorglass
