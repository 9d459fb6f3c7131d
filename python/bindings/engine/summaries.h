#pragma once

#include <nanobind/nanobind.h>

namespace tensorglass::bindings {

// Defines the class Summaries, which gives each value as plain tuples and bytes.
void BindSummaries(nanobind::module_& module);

}  // namespace tensorglass::bindings
