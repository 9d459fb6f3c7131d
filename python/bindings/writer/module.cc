#include <nanobind/nanobind.h>

NB_MODULE(_writer, module) { module.attr("VERSION") = TENSORGLASS_VERSION; }
