#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "bindings/writer/calls.h"

namespace tensorglass::python {

// Takes any str. One that came from a file's name may hold what UTF-8 cannot, which is then escaped.
inline std::string ToText(nanobind::handle text) {
  PyObject* const bytes = PyUnicode_AsEncodedString(text.ptr(), "utf-8", "backslashreplace");
  if (bytes == nullptr) throw nanobind::python_error();
  return std::string(View(nanobind::steal<nanobind::bytes>(bytes)));
}

}  // namespace tensorglass::python
