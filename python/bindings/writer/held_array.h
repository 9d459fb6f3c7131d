// Views any C-contiguous object that has Python's buffer interface as an ArrayView.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <string_view>

#include "tensorglass/array_view.h"

namespace tensorglass::python {

// Keeps the object's memory in place while it lives. Made and destroyed with the GIL held.
class HeldArray {
 public:
  explicit HeldArray(nanobind::handle object);
  HeldArray(const HeldArray&) = delete;
  HeldArray& operator=(const HeldArray&) = delete;
  ~HeldArray() { PyBuffer_Release(&buffer_); }

  // Throws if the elements are not numbers.
  ArrayView View() const;
  // Throws unless they are real. NumPy has no bfloat16, so a tensor of that `dtype` may come as its bits.
  ArrayView RealView(std::string_view dtype) const;

 private:
  Py_buffer buffer_{};
};

// An array that may be None.
class OptionalArray {
 public:
  explicit OptionalArray(nanobind::handle object) {
    if (!object.is_none()) held_.emplace(object);
  }

  std::optional<ArrayView> View() const { return held_ ? std::optional(held_->View()) : std::nullopt; }

 private:
  std::optional<HeldArray> held_;
};

}  // namespace tensorglass::python
