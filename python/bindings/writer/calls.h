// What the bindings of the writer share.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <string_view>

namespace tensorglass::python {

// Lets other Python threads run meanwhile.
class WithoutGil {
 public:
  WithoutGil() : thread_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  ~WithoutGil() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      // Python ends a daemon thread here once it is shutting down. Unwinding further would abort the process.
      while (true) pause();
    }
  }

 private:
  PyThreadState* thread_;
};

inline std::string_view View(const nanobind::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

void BindArrays(nanobind::module_& module);
void BindCaptures(nanobind::module_& module);
void BindGraphs(nanobind::module_& module);
void BindLive(nanobind::module_& module);
void BindWriter(nanobind::module_& module);

}  // namespace tensorglass::python
