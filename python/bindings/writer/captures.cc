// Measures tensors, and writes and explains captures, for python/tensorglass/_debugging.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <deque>

#include "analysis/debug/report.h"
#include "bindings/writer/held_array.h"
#include "bindings/writer/text.h"
#include "formats/debug/capture_file.h"
#include "formats/debug/measure.h"
#include "live/json.h"
#include "writer/arrays.h"

namespace nb = nanobind;

namespace tensorglass::python {
namespace {

// Below this, handing the GIL to another thread could cost far more than the work.
constexpr size_t kLeastBytesWithoutGil = size_t{1} << 20;

// Whether no element has all of its exponent's bits set.
template <class Bits>
bool HasNoFullExponent(std::string_view bytes, Bits exponent, Bits lowest_bit) {
  Bits carries = 0;  // A full exponent, and no other, carries into the sign's place.
  for (size_t at = 0; at + sizeof(Bits) <= bytes.size(); at += sizeof(Bits)) {
    Bits bits = 0;
    std::memcpy(&bits, bytes.data() + at, sizeof bits);
    carries |= static_cast<Bits>((bits & exponent) + lowest_bit);
  }
  return carries >> (8 * sizeof(Bits) - 1) == 0;
}

bool AllAreFinite(DataType type, std::string_view bytes) {
  switch (type) {
    case DataType::kFloat16:
      return HasNoFullExponent<uint16_t>(bytes, 0x7c00, 0x0400);
    case DataType::kBfloat16:
      return HasNoFullExponent<uint16_t>(bytes, 0x7f80, 0x0080);
    case DataType::kFloat32:
      return HasNoFullExponent<uint32_t>(bytes, 0x7f800000, 0x00800000);
    case DataType::kFloat64:
      return HasNoFullExponent<uint64_t>(bytes, uint64_t{0x7ff} << 52, uint64_t{1} << 52);
    default:
      return true;
  }
}

template <class Look>
auto LookAt(nb::handle values, std::string_view dtype, const Look& look) {
  const HeldArray held(values);
  const ArrayView view = held.RealView(dtype);
  const std::string_view bytes = BytesOf(view);
  std::optional<WithoutGil> released;
  if (bytes.size() >= kLeastBytesWithoutGil) released.emplace();
  return look(view.type, bytes);
}

// In the order of Health in values.py.
template <class Health>
auto FieldsOf(Health& health) {
  return std::tie(health.count, health.nan, health.negative_infinity, health.positive_infinity,
                  health.negative, health.zero, health.positive, health.min, health.max, health.mean,
                  health.deviation);
}

nb::tuple Measure(nb::handle values, std::string_view dtype) {
  const TensorHealth health = LookAt(values, dtype, [](DataType type, std::string_view bytes) {
    return MeasureHealth(static_cast<int64_t>(type), bytes);
  });
  return std::apply([](const auto&... fields) { return nb::make_tuple(fields...); }, FieldsOf(health));
}

// The rows are those of capture.py.
CapturedTensor ToTensor(nb::handle row, std::deque<HeldArray>& held) {
  CapturedTensor tensor{.flaws = nb::cast<Flaws>(row[0]),
                        .facts = {.shape = nb::cast<std::optional<std::vector<int64_t>>>(row[1]),
                                  .dtype = ToText(row[2]),
                                  .no_value = ToText(row[4]),
                                  .is_held = nb::cast<bool>(row[5])}};
  const nb::object health = row[3];
  size_t next = 0;
  std::apply([&]<class... Field>(Field&... fields) { ((fields = nb::cast<Field>(health[next++])), ...); },
             FieldsOf(tensor.facts.health));
  if (const nb::object kept = row[6]; !kept.is_none()) {
    const ArrayView view = held.emplace_back(nb::object(kept[0])).RealView(ToText(kept[1]));
    tensor.facts.shape = view.shape;
    tensor.type = static_cast<int64_t>(view.type);
    tensor.bytes = BytesOf(view);
  }
  return tensor;
}

CapturedOp ToOp(nb::handle row, std::deque<HeldArray>& held) {
  CapturedOp op{.op = {ToText(row[0]), ToText(row[1]), ToText(row[2]),
                       live::FindNamed<Pass>(kPassNames, ToText(row[3])).value_or(Pass::kUnknown)}};
  for (const nb::handle input : nb::object(row[4]))
    op.inputs.push_back({ToText(input[1]), nb::cast<std::optional<TensorId>>(input[0])});
  for (const nb::handle frame : nb::object(row[5])) {
    op.stack.push_back(
        {ToText(frame[0]), nb::cast<std::optional<int64_t>>(frame[1]).value_or(0), ToText(frame[2])});
  }
  for (const nb::handle output : nb::object(row[6])) op.outputs.push_back(ToTensor(output, held));
  return op;
}

void Write(const nb::bytes& path, nb::handle heading, nb::handle notes, nb::handle ops, nb::handle sources) {
  StepCapture capture{.step = nb::cast<int64_t>(heading[0]),
                      .label = ToText(heading[1]),
                      .wall_time = nb::cast<double>(heading[5]),
                      .mode = ToText(heading[2]),
                      .framework = ToText(heading[3]),
                      .reason = ToText(heading[4])};
  capture.allowance.ops = ToText(heading[6]);
  capture.allowance.negative_infinity = nb::cast<bool>(heading[7]);
  std::deque<HeldArray> held;
  for (const nb::handle note : notes) capture.notes.push_back(ToText(note));
  for (const nb::handle op : ops) capture.ops.push_back(ToOp(op, held));
  for (const nb::handle source : sources) capture.sources[ToText(source[0])] = ToText(source[1]);
  const std::string file(View(path));
  const IoResult<void> written = [&] {
    const WithoutGil released;
    return WriteCapture(file, capture);
  }();
  if (written) return;
  errno = written.error().value();
  PyErr_SetFromErrno(PyExc_OSError);
  throw nb::python_error();
}

// The first bad tensor as JSON and in words.
std::tuple<std::string, std::string> Explain(const nb::bytes& path) {
  const std::string file(View(path));
  const WithoutGil released;
  const Result<std::shared_ptr<const Dump>> dump = OpenCapture(file);
  if (!dump) throw std::runtime_error(dump.error());
  const Result<debug::Verdict> verdict = debug::Judge(**dump, (*dump)->index().allowance);
  if (!verdict) throw std::runtime_error(verdict.error());
  const debug::Case subject{**dump, *verdict};
  return {live::Dump(debug::DescribeFirstBad(subject)), debug::ExplainFirstBad(subject)};
}

}  // namespace

void BindCaptures(nb::module_& module) {
  module.def("is_finite",
             [](nb::handle values, std::string_view dtype) { return LookAt(values, dtype, AllAreFinite); });
  module.def("measure_health", Measure);
  module.def("write_capture", Write);
  module.def("explain_capture", Explain);
}

}  // namespace tensorglass::python
