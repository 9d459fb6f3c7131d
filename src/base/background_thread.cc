#include "base/background_thread.h"

#include <pthread.h>

#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

namespace tensorglass {

bool StartBackgroundThread(std::function<void()> run) {
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  bool started = true;
  try {
    std::thread([run = std::move(run)] {
      pthread_setname_np(pthread_self(), "tensorglass");
      run();
    }).detach();
  } catch (const std::system_error&) {
    started = false;
  }
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  return started;
}

}  // namespace tensorglass
