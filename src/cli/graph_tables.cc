#include <cmath>

#include <fmt/format.h>

#include "cli/graph_output.h"
#include "cli/text_table.h"

namespace tensorglass::cli {
namespace {

std::string Figure(std::optional<double> value) {
  if (!value) return "";
  return fmt::format("{:.{}f}", *value, *value == std::floor(*value) ? 0 : 1);
}

// The task says nothing where there is only one process.
std::string ShortName(const GraphReport& report, DeviceIndex device) {
  constexpr std::string_view kLocalPrefix = "/job:localhost/replica:0/task:0/device:";
  if (device == kNoDevice) return "";
  const std::string& name = report.devices[device].name;
  return name.substr(name.starts_with(kLocalPrefix) ? kLocalPrefix.size() : 0);
}

std::string NoteOn(const Node& node, const NodeReport& found) {
  std::string note(kRewriteNames[static_cast<size_t>(found.rewrite)]);
  const auto add = [&note](const std::string& part) { note += (note.empty() ? "" : ", ") + part; };
  if (!found.done_by.empty()) add("done by " + found.done_by);
  if (!found.ran_as.empty()) add("ran as " + found.ran_as);
  if (found.placement.honours_request == false) add("asked for " + node.device);
  return note;
}

TextTable NodeTable(const GraphAnswer& answer) {
  TextTable table({{"NODE"},
                   {"OP"},
                   {"DEVICE"},
                   {"SOURCE"},
                   {"STATUS"},
                   {"MICROS", true},
                   {"BYTES", true},
                   {"COUNT", true},
                   {"NOTE"}});
  for (NodeIndex index = 0; index < answer.graph.size(); ++index) {
    const Node& node = answer.graph[index];
    const NodeReport& found = answer.report.nodes[index];
    const auto if_it_ran = [&](double value) { return found.status == Status::kRan ? Figure(value) : ""; };
    table.AddRow({node.name, node.op, ShortName(answer.report, found.placement.device),
                  std::string(kDeviceSourceNames[static_cast<size_t>(found.placement.source)]),
                  std::string(found.status ? kStatusNames[static_cast<size_t>(*found.status)] : ""),
                  if_it_ran(found.cost.micros), if_it_ran(found.cost.bytes), if_it_ran(found.cost.count),
                  NoteOn(node, found)});
  }
  return table;
}

TextTable AddedOpTable(const GraphReport& report) {
  TextTable table(
      {{"ADDED BY THE RUNTIME"}, {"OP"}, {"DEVICE"}, {"MICROS", true}, {"BYTES", true}, {"COUNT", true}});
  for (const auto& [key, added] : report.added_ops) {
    table.AddRow({key.first, added.op, ShortName(report, key.second), Figure(added.cost.micros),
                  Figure(added.cost.bytes), Figure(added.cost.count)});
  }
  return table;
}

TextTable TransferTable(const GraphReport& report) {
  TextTable table({{"TRANSFER"}, {"FROM"}, {"TO"}, {"MICROS", true}, {"BYTES", true}, {"COUNT", true}});
  for (const auto& [route, transfer] : report.transfers) {
    table.AddRow({route.tensor, ShortName(report, route.from), ShortName(report, route.to),
                  Figure(transfer.micros), Figure(transfer.bytes), Figure(transfer.count)});
  }
  return table;
}

// The outermost scopes in which anything ran.
TextTable ScopeTable(const GraphAnswer& answer) {
  TextTable table({{"SCOPE"}, {"MICROS", true}, {"BYTES", true}});
  const std::vector<ScopeTree::Scope>& scopes = answer.graph.scope_tree().scopes();
  for (size_t scope = 1; scope < scopes.size(); ++scope) {
    const Cost& cost = answer.report.scopes[scope];
    if (scopes[scope].parent != ScopeTree::kRoot || cost.count == 0) continue;
    table.AddRow({std::string(scopes[scope].name) + "/", Figure(cost.micros), Figure(cost.bytes)});
  }
  return table;
}

TextTable DeviceTable(const GraphAnswer& answer) {
  TextTable table({{"DEVICE"},
                   {"NODES", true},
                   {"OPS RUN", true},
                   {"MICROS", true},
                   {"BUSY MICROS", true},
                   {"BYTES", true},
                   {"NOTE"}});
  const auto if_traced = [&](double value) { return answer.traces.empty() ? "" : Figure(value); };
  for (const DeviceReport& device : answer.report.devices) {
    if (device.is_alias) continue;
    const bool is_idle = !answer.traces.empty() && device.ops_run == 0;
    const char* used_note = is_idle ? "idle" : "";
    table.AddRow({device.name, std::to_string(device.nodes), if_traced(static_cast<double>(device.ops_run)),
                  if_traced(device.cost.micros), if_traced(device.busy_micros), if_traced(device.cost.bytes),
                  device.is_used ? used_note : "only requested"});
  }
  return table;
}

TextTable TraceTable(const GraphAnswer& answer) {
  TextTable table({{"TRACE"}, {"RUN"}, {"STEP", true}, {"WORKER"}});
  for (const TraceSource& trace : answer.traces)
    table.AddRow({trace.tag, trace.run, std::to_string(trace.step), trace.worker});
  return table;
}

}  // namespace

// The summaries come last, where they stay on the screen.
std::string GraphToTables(const GraphAnswer& answer) {
  std::string text;
  for (const TextTable& table : {NodeTable(answer), AddedOpTable(answer.report), TransferTable(answer.report),
                                 ScopeTable(answer), DeviceTable(answer), TraceTable(answer)}) {
    const std::string lines = table.ToString();
    text += text.empty() || lines.empty() ? lines : "\n" + lines;
  }
  return text;
}

}  // namespace tensorglass::cli
