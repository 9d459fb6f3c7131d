// The engine's side of tensorglass.debug. Answers cross as the JSON that the page gets too.
#pragma once

#include <nanobind/nanobind.h>

#include <stdexcept>

#include "base/result.h"
#include "base/text.h"

namespace tensorglass::bindings {

// Python sees it as DebugError.
class DebugError : public std::runtime_error {
 public:
  explicit DebugError(std::string_view message) : std::runtime_error(EscapeForTerminal(message)) {}
};

template <class T>
T Must(Result<T> result) {
  if (!result) throw DebugError(result.error());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

void BindDumps(nanobind::module_& module);
void BindJobs(nanobind::module_& module);

}  // namespace tensorglass::bindings
