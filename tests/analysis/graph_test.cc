// What must hold for every graph and trace, sound or damaged. The values themselves are tested from outside,
// in tests/e2e; these tests bring the same code under the sanitizers.
#include <random>
#include <thread>

#include <gmock/gmock.h>

#include "analysis/graph/checks.h"
#include "analysis/graph/graph_doctor.h"
#include "analysis/graph/graph_library.h"
#include "analysis/graph/report_builder.h"
#include "analysis/graph/roles.h"
#include "formats/function_trace.h"
#include "formats/run_metadata.h"
#include "formats/text/graph_file.h"
#include "support/logs.h"

namespace tensorglass::test {
namespace {

void ExpectConsistent(const IndexedGraph& graph, const GraphReport& report) {
  double micros_of_ops = 0;
  for (const NodeReport& node : report.nodes) {
    EXPECT_EQ(node.placement.device == kNoDevice, node.placement.source == DeviceSource::kUnknown);
    EXPECT_EQ(node.status == Status::kRan, node.cost.count > 0);
    micros_of_ops += node.cost.micros;
  }
  for (const auto& [key, added] : report.added_ops) micros_of_ops += added.cost.micros;

  double micros_of_devices = 0;
  for (const DeviceReport& device : report.devices) micros_of_devices += device.cost.micros;
  const double rounding = 1e-9 * micros_of_ops;
  EXPECT_NEAR(micros_of_devices, micros_of_ops, rounding);
  EXPECT_NEAR(report.scopes[ScopeTree::kRoot].micros, micros_of_ops, rounding);

  EXPECT_THAT(graph.in_order(), testing::SizeIs(graph.size()));
  EXPECT_THAT(FindRoles(graph), testing::Contains(Role::kModel));
  const TableUse tables = FindTableUse(graph);
  EXPECT_EQ(tables.filled.empty(), tables.initializers.empty());
}

class RealGraphs : public testing::Test {
 protected:
  RealGraphs() { LoadInto(store, roots); }

  const std::vector<LogRoot> roots = MakeLogRoots({TEST_DATA_FOLDER}).value();
  Store store;
  GraphLibrary library{store, std::nullopt};
  std::mt19937 random{7};  // Fixed, so that a failure can be repeated.

  // Small changes mostly keep a message well-formed, and so reach the analysis.
  std::string Damaged(std::string bytes) {
    for (int change = 0; change < 3; ++change) {
      char& byte = bytes[random() % bytes.size()];
      byte = static_cast<char>(byte ^ 1 << random() % 7);
    }
    return bytes;
  }
};

TEST_F(RealGraphs, EveryReportAddsUp) {
  size_t traced = 0;
  for (const GraphSource& source : library.List()) {
    SCOPED_TRACE(source.Id());
    const SharedGraph graph = library.Load(source).value();
    const std::vector<TraceSource> traces = library.TracesOf(source);
    ExpectConsistent(*graph, library.Analyze(source, *graph, traces).value());
    traced += traces.empty() ? 0 : 1;
  }
  EXPECT_GE(traced, 8);
}

TEST_F(RealGraphs, ADamagedGraphOrTraceIsRefusedOrStillAddsUp) {
  size_t analyzed = 0;
  for (const GraphSource& source : library.List()) {
    const std::vector<TraceSource> traces = library.TracesOf(source);
    const std::string graph_bytes = source.blob.Read().value();
    const std::string trace_bytes = traces.empty() ? "" : traces.back().blob.Read().value();
    const auto decode = [&](std::string_view bytes) {
      return source.format == GraphFormat::kFunction ? DecodeTracedFunction(bytes, source.function_index)
                                                     : DecodeGraphFile(bytes);
    };
    for (int round = 0; round < 12; ++round) {
      SCOPED_TRACE(source.Id() + " in round " + std::to_string(round));
      Result<Graph> decoded = decode(Damaged(graph_bytes));
      const Result<StepTrace> trace = DecodeRunMetadata(traces.empty() ? "" : Damaged(trace_bytes));
      if (!decoded || !trace) continue;
      const IndexedGraph graph(std::move(*decoded));
      ReportBuilder builder(graph);
      builder.AddStep(*trace, 1);
      ExpectConsistent(graph, builder.Finish({}));
      ++analyzed;
    }
  }
  EXPECT_GE(analyzed, 50);
}

TEST_F(RealGraphs, ConcurrentDiagnosesAgree) {
  const GraphDoctor doctor(store, library);
  const auto diagnose = [&] {
    std::vector<std::string> messages;
    for (const Finding& finding : doctor.DiagnoseAll(roots)) messages.push_back(finding.message);
    return messages;
  };
  std::vector<std::string> other;
  std::jthread second([&] { other = diagnose(); });
  const std::vector<std::string> own = diagnose();
  second.join();
  EXPECT_THAT(own, testing::Contains(testing::HasSubstr("Table not initialized")));
  EXPECT_EQ(own, other);
}

}  // namespace
}  // namespace tensorglass::test
