#pragma once

#include <functional>

namespace tensorglass {

// Starts a detached thread inside someone's trainer. It blocks all signals: they are the trainer's, and
// SIGXFSZ would kill it. False at the system's limit on threads.
bool StartBackgroundThread(std::function<void()> run);

}  // namespace tensorglass
