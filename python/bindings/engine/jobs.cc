#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "analysis/debug_job.h"
#include "bindings/engine/debugging.h"
#include "live/json.h"

namespace tensorglass::bindings {
namespace {

namespace nb = nanobind;
using debug::Job;
using debug::ListedDump;
using live::Worker;

// Empty for all workers.
using Choice = std::optional<Worker>;

std::string FolderOf(const Choice& worker) { return worker ? worker->folder : ""; }

std::optional<ListedDump> Listed(const std::optional<live::CaptureAddress>& capture) {
  return capture ? std::optional(ListedDump{debug::PlaceOf(*capture)}) : std::nullopt;
}

debug::Wait Command(Job& job, std::string_view command, const Choice& worker) {
  return Must(job.Command(Must(live::ParseCommand(live::Json::parse(command))), FolderOf(worker)));
}

debug::Wait SetBreakpoints(Job& job, const std::vector<std::pair<std::string, Choice>>& breakpoints) {
  std::vector<debug::PlacedCondition> placed;
  placed.reserve(breakpoints.size());
  for (const auto& [condition, worker] : breakpoints)
    placed.push_back({Must(live::ParseCondition(live::Json::parse(condition))), FolderOf(worker)});
  return Must(job.SetBreakpoints(std::move(placed)));
}

nb::tuple Poll(Job& job, const debug::Wait& wait) {
  const debug::WaitNews news = job.Poll(wait);
  return nb::make_tuple(debug::WaitNews::kOutcomeNames[static_cast<size_t>(news.outcome)], news.workers,
                        EscapeForTerminal(news.text));
}

Worker Foremost(const Job& job, const std::vector<Worker>& paused) {
  if (paused.empty()) throw DebugError("No worker is paused.");
  return job.Foremost(paused);
}

}  // namespace

void BindJobs(nb::module_& module) {
  nb::class_<Worker>(module, "Worker")
      .def("title", [](const Worker& worker) { return EscapeInvalidUtf8(debug::TitleOf(worker)); })
      .def("describe", [](const Worker& worker) { return live::Dump(live::DescribeDebugWorker(worker)); })
      .def("moment", debug::IdentifyMoment)
      .def("paused_capture", [](const Worker& worker) { return Listed(live::PausedCaptureOf(worker)); })
      .def("tripped_capture", [](const Worker& worker) { return Listed(live::TrippedCaptureOf(worker)); });

  const nb::class_<debug::Wait> wait(module, "Wait");

  nb::class_<Job>(module, "Job")
      .def("__init__", [](Job* job, debug::Target& target) { new (job) Job(target.shared_from_this()); })
      .def("workers", [](Job& job) { return job.Workers(); })
      .def("find_worker", [](Job& job, std::string_view name) { return Must(job.FindWorker(name)); })
      .def("command", Command, nb::arg(), nb::arg().none())
      .def("set_breakpoints", SetBreakpoints)
      .def("keep", [](Job& job, std::string_view node,
                      const Worker& worker) { return Must(job.Keep(node, worker.folder)); })
      .def(
          "next_pause", [](Job& job, const Choice& worker) { return Must(job.NextPause(FolderOf(worker))); },
          nb::arg().none())
      .def("poll", Poll)
      .def("foremost", Foremost)
      .def("release", &Job::Release);
}

}  // namespace tensorglass::bindings
