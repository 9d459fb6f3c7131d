#include "bindings/writer/calls.h"

namespace tensorglass::python {

void BindGraphs(nanobind::module_& /*module*/) {}

}  // namespace tensorglass::python
