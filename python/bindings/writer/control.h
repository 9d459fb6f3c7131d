#pragma once

#include <nanobind/nanobind.h>

#include "live/publisher.h"

namespace tensorglass::python {

void BindControl(nanobind::module_& module, nanobind::class_<live::Publisher>& publisher);

}  // namespace tensorglass::python
