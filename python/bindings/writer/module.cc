#include <nanobind/nanobind.h>

#include "bindings/writer/calls.h"

NB_MODULE(_writer, module) {
  // A writer that lives until the process ends is usual.
  nanobind::set_leak_warnings(false);
  module.attr("VERSION") = TENSORGLASS_VERSION;
  tensorglass::python::BindArrays(module);
  tensorglass::python::BindCaptures(module);
  tensorglass::python::BindGraphs(module);
  tensorglass::python::BindLive(module);
  tensorglass::python::BindWriter(module);
}
