// The module tensorglass._engine. _engine.pyi gives its types.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "base/text.h"
#include "bindings/engine/snapshot.h"
#include "bindings/engine/summaries.h"

namespace tensorglass::bindings {
namespace {

namespace nb = nanobind;

template <class T>
using Column = nb::ndarray<T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// Paths cross as bytes, since they need not be UTF-8.
nb::bytes PathBytes(const std::string& path) { return nb::bytes(path.data(), path.size()); }

void MakeSnapshot(Snapshot* snapshot, const std::vector<nb::bytes>& encoded) {
  std::vector<std::string> paths;
  paths.reserve(encoded.size());
  for (const nb::bytes& path : encoded) paths.emplace_back(path.c_str(), path.size());
  new (snapshot) Snapshot(paths);
}

nb::list Roots(const Snapshot& snapshot) {
  nb::list paths;
  for (const LogRoot& root : snapshot.roots()) paths.append(PathBytes(root.path));
  return paths;
}

nb::tuple Progress(const Snapshot& snapshot) {
  const LoadProgress progress = snapshot.progress();
  return nb::make_tuple(progress.runs_done, progress.runs_total, progress.bytes_done, progress.bytes_total);
}

nb::list Findings(const Snapshot& snapshot) {
  nb::list findings;
  for (const auto& [problem, path, message, fix] : snapshot.findings()) {
    findings.append(nb::make_tuple(problem.code, SeverityName(problem.severity), PathBytes(path),
                                   EscapeInvalidUtf8(message), EscapeInvalidUtf8(fix)));
  }
  return findings;
}

nb::tuple Trials(const Snapshot& snapshot) {
  const TrialTable table = snapshot.Trials();
  nb::list trials;
  for (const Trial& trial : table.trials) {
    nb::list runs;
    for (const SharedRun& run : trial.runs) runs.append(run->name());
    nb::list metrics;
    for (const auto& [folder, tag, last] : trial.metrics)
      metrics.append(nb::make_tuple(folder, tag, last.value));
    trials.append(nb::make_tuple(trial.run->name(), trial.values, runs, metrics));
  }
  return nb::make_tuple(trials, table.failures);
}

size_t Fill(ScalarColumns& columns, const Column<int64_t>& steps, const Column<double>& wall_times,
            const Column<double>& values, const Column<bool>& superseded) {
  const size_t size = std::min({steps.size(), wall_times.size(), values.size(), superseded.size()});
  return columns.Fill(
      {{steps.data(), size}, {wall_times.data(), size}, {values.data(), size}, {superseded.data(), size}});
}

void Bind(nb::module_& module) {
  module.doc() = "The C++ engine, behind tensorglass.read.";
  // A daemon thread may still hold logs at exit.
  nb::set_leak_warnings(false);

  nb::class_<Task>(module, "Task")
      .def("fileno", &Task::descriptor)
      .def("stop", &Task::Stop)
      .def("finish", &Task::Finish);

  nb::class_<ScalarColumns>(module, "ScalarColumns")
      .def("lengths", &ScalarColumns::lengths)
      .def("fill", Fill, nb::arg().noconvert(), nb::arg().noconvert(), nb::arg().noconvert(),
           nb::arg().noconvert());

  BindSummaries(module);

  nb::class_<Snapshot>(module, "Snapshot")
      .def("__init__", MakeSnapshot)
      .def("roots", Roots)
      .def("find", &Snapshot::Find)
      .def("found_names", &Snapshot::FoundNames)
      .def("load", &Snapshot::Load)
      .def("progress", Progress)
      .def("findings", Findings)
      .def("run_names", &Snapshot::RunNames)
      .def("series_of", &Snapshot::SeriesOf)
      .def("scalars", &Snapshot::Scalars)
      .def("summaries", &Snapshot::SummariesOf)
      .def("trials", Trials);
}

}  // namespace
}  // namespace tensorglass::bindings

NB_MODULE(_engine, module) { tensorglass::bindings::Bind(module); }
