#include "writer/warnings.h"

#include <cstdio>
#include <tuple>
#include <utility>

namespace tensorglass {

std::mutex& WriterLock() {
  static constinit std::mutex mutex;
  return mutex;
}

void Warnings::Post(const std::string& kind, std::string message) {
  const std::scoped_lock lock(WriterLock());
  if (!kinds_.insert(kind).second) return;
  waiting_.push_back(std::move(message));
  has_waiting_ = true;
}

void Warnings::DeliverTo(const Listener& listener) {
  std::vector<std::string> messages;
  {
    const std::scoped_lock lock(WriterLock());
    messages.swap(waiting_);
    has_waiting_ = false;
  }
  for (const std::string& message : messages) {
    if (listener) {
      listener(message);
    } else {
      std::ignore = std::fprintf(stderr, "tensorglass: %s\n", message.c_str());
    }
  }
}

}  // namespace tensorglass
