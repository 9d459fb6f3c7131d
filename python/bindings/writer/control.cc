// The trainer's end of the debugger's control, for python/tensorglass/_debugging. In the child of a fork
// there is no desk, so nothing is asked and no pause begins.
#include "bindings/writer/control.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "base/pattern.h"
#include "bindings/writer/text.h"
#include "live/debug_desk.h"
#include "live/json.h"

namespace nb = nanobind;

namespace tensorglass::python {
namespace {

using live::Condition;
using live::DebugDesk;
using live::DebugStatus;
using live::Publisher;

using ConditionRow = std::tuple<std::string, std::string, std::optional<double>, std::optional<double>, bool>;

ConditionRow ToRow(const Condition& condition) {
  return {std::string(Condition::kTestNames[static_cast<size_t>(condition.test)]), condition.name,
          condition.above, condition.below, condition.is_among_ops};
}

ConditionRow ParseCondition(std::string_view json) {
  const Result<Condition> condition = live::ParseCondition(live::Json::parse(json, nullptr, false));
  if (!condition) throw nb::value_error(condition.error().c_str());
  return ToRow(*condition);
}

std::string_view NameOf(DebugDesk::Cause cause) {
  return DebugStatus::kCauseNames[static_cast<size_t>(cause)];
}

void Start(Publisher& publisher, const std::vector<ConditionRow>& rows, bool waits_at_start) {
  std::vector<Condition> own;
  own.reserve(rows.size());
  for (const auto& [test, name, above, below, is_among_ops] : rows) {
    own.push_back({live::FindNamed<Condition::Test>(Condition::kTestNames, test).value(), name, above, below,
                   is_among_ops});
  }
  if (DebugDesk* desk = publisher.desk()) desk->Start(std::move(own), waits_at_start);
}

std::vector<std::pair<ConditionRow, std::string>> Breakpoints(Publisher& publisher) {
  std::vector<std::pair<ConditionRow, std::string>> rows;
  if (const DebugDesk* desk = publisher.desk()) {
    for (const auto& [condition, viewer] : desk->ViewersBreakpoints())
      rows.emplace_back(ToRow(condition), viewer);
  }
  return rows;
}

std::optional<nb::bytes> WaitForCapturePath(Publisher& publisher, double seconds) {
  std::optional<std::string> path = "";
  if (DebugDesk* desk = publisher.desk()) {
    const WithoutGil released;
    path = desk->WaitForCapturePath(DebugDesk::Seconds(seconds));
  }
  return path ? std::optional(nb::bytes(path->data(), path->size())) : std::nullopt;
}

bool EnterPause(Publisher& publisher, int64_t step, std::string_view cause, nb::handle reason,
                std::vector<std::string> viewers, nb::handle problem) {
  DebugDesk* const desk = publisher.desk();
  return desk != nullptr &&
         desk->EnterPause(step, live::FindNamed<DebugDesk::Cause>(DebugStatus::kCauseNames, cause).value(),
                          ToText(reason), std::move(viewers), ToText(problem));
}

std::string_view WaitInPause(Publisher& publisher, double seconds) {
  constexpr std::array<std::string_view, 5> kNews = {"", "seen", "unseen", "rewrite", "over"};
  DebugDesk* const desk = publisher.desk();
  const WithoutGil released;
  return kNews[static_cast<size_t>(desk != nullptr ? desk->WaitInPause(DebugDesk::Seconds(seconds))
                                                   : DebugDesk::News::kOver)];
}

// Gives `use`'s result, or that type's default if there is no desk.
template <class Use>
auto AtDesk(Publisher& publisher, const Use& use) {
  DebugDesk* const desk = publisher.desk();
  return desk != nullptr ? use(*desk) : decltype(use(*desk))();
}

}  // namespace

void BindControl(nb::module_& module, nb::class_<Publisher>& publisher) {
  module.attr("MOST_BREAKPOINTS") = live::kMostBreakpoints;
  module.def("parse_condition", ParseCondition);
  nb::class_<Pattern>(module, "Pattern")
      .def("__init__",
           [](Pattern* self, nb::handle text) {
             Result<Pattern> pattern = Pattern::Compile(ToText(text));
             if (!pattern) throw nb::value_error(pattern.error().c_str());
             new (self) Pattern(std::move(*pattern));
           })
      .def("matches", [](const Pattern& self, const nb::bytes& name) { return self.Matches(View(name)); });

  publisher.def("start_debugger", Start)
      .def("describe_debugger",
           [](Publisher& self, nb::handle framework, nb::handle detail) {
             AtDesk(self, [&](DebugDesk& desk) { desk.Describe(ToText(framework), ToText(detail)); });
           })
      .def("is_asked", [](Publisher& self) { return AtDesk(self, std::mem_fn(&DebugDesk::is_asked)); })
      .def("begin_step",
           [](Publisher& self, int64_t step, bool is_evaluation) {
             return AtDesk(self, [&](DebugDesk& desk) { return desk.BeginStep(step, is_evaluation); });
           })
      .def("breakpoints", Breakpoints)
      .def("keep", [](Publisher& self) { return AtDesk(self, std::mem_fn(&DebugDesk::Keep)); })
      .def("due_cause",
           [](Publisher& self) { return NameOf(AtDesk(self, std::mem_fn(&DebugDesk::DueCause))); })
      .def("end_step", [](Publisher& self) { return NameOf(AtDesk(self, std::mem_fn(&DebugDesk::EndStep))); })
      .def("expect_pause", [](Publisher& self) { AtDesk(self, std::mem_fn(&DebugDesk::ExpectPause)); })
      .def("report_trip",
           [](Publisher& self, int64_t step, nb::handle reason, const std::string& capture, bool is_armed) {
             AtDesk(self,
                    [&](DebugDesk& desk) { desk.ReportTrip({step, ToText(reason), capture}, is_armed); });
           })
      .def("wait_for_capture_path", WaitForCapturePath)
      .def("enter_pause", EnterPause)
      .def("wait_in_pause", WaitInPause)
      .def("renew_pause",
           [](Publisher& self, nb::handle problem) {
             AtDesk(self, [&](DebugDesk& desk) { desk.RenewPause(ToText(problem)); });
           })
      .def("leave_pause", [](Publisher& self) { AtDesk(self, std::mem_fn(&DebugDesk::LeavePause)); });
}

}  // namespace tensorglass::python
