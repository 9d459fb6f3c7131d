#include "writer/arrays.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "bindings/writer/calls.h"
#include "bindings/writer/held_array.h"
#include "formats/media/media_encoder.h"
#include "writer/statistics.h"

namespace nb = nanobind;

namespace tensorglass::python {
namespace {

// Goes by the format characters of Python's struct module. A long's size differs among systems.
DataType TypeOf(std::string_view format, Py_ssize_t size) {
  using enum DataType;
  using Entry = std::pair<std::string_view, DataType>;
  constexpr std::array<Entry, 14> kTypes = {{{"f", kFloat32},
                                             {"d", kFloat64},
                                             {"e", kFloat16},
                                             {"?", kBool},
                                             {"b", kInt8},
                                             {"B", kUint8},
                                             {"h", kInt16},
                                             {"H", kUint16},
                                             {"i", kInt32},
                                             {"I", kUint32},
                                             {"q", kInt64},
                                             {"Q", kUint64},
                                             {"Zf", kComplex64},
                                             {"Zd", kComplex128}}};
  if (format.starts_with('=') || format.starts_with('<')) format.remove_prefix(1);
  if (format == "l") return size == 8 ? kInt64 : kInt32;
  if (format == "L") return size == 8 ? kUint64 : kUint32;
  const auto* const found = std::ranges::find(kTypes, format, &Entry::first);
  if (found == kTypes.end()) throw nb::type_error("the array's elements are not plain numbers");
  return found->second;
}

double Norm(nb::handle values) {
  const HeldArray held(values);
  const ArrayView view = held.RealView("");
  const WithoutGil released;
  return NormOf(view);
}

nb::bytes Png(nb::handle pixels) {
  const HeldArray held(pixels);
  const ArrayView view = held.View();
  const std::vector<int64_t>& shape = view.shape;
  if (view.type != DataType::kUint8 || shape.size() != 3 || shape[2] < 1 || shape[2] > 4)
    throw std::invalid_argument("expected uint8 [height, width, 1 to 4 channels]");
  const Result<std::string> file =
      EncodePng({static_cast<const uint8_t*>(view.data), CountElements(view)}, static_cast<int>(shape[0]),
                static_cast<int>(shape[1]), static_cast<int>(shape[2]));
  if (!file) throw std::invalid_argument(file.error());
  return nb::bytes(file->data(), file->size());
}

}  // namespace

HeldArray::HeldArray(nb::handle object) {
  if (PyObject_GetBuffer(object.ptr(), &buffer_, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0)
    throw nb::python_error();
}

ArrayView HeldArray::View() const {
  return {buffer_.buf, TypeOf(buffer_.format, buffer_.itemsize),
          std::vector<int64_t>(buffer_.shape, buffer_.shape + buffer_.ndim)};
}

ArrayView HeldArray::RealView(std::string_view dtype) const {
  ArrayView view = View();
  if (!IsReal(view.type)) throw nb::type_error("the numbers are complex");
  if (dtype == "bfloat16" && view.type == DataType::kInt16) view.type = DataType::kBfloat16;
  return view;
}

void BindArrays(nb::module_& module) {
  module.def("norm", Norm);
  module.def("encode_png", Png);
}

}  // namespace tensorglass::python
