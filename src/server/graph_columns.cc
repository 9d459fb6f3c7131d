#include "server/graph_columns.h"

#include <array>
#include <functional>
#include <ranges>
#include <unordered_map>

#include <nlohmann/json.hpp>

#include "model/device_name.h"

namespace tensorglass {
namespace {

using nlohmann::json;

constexpr std::array<std::string_view, 3> kDialectNames = {"tensorflow", "keras", "pytorch"};

template <class Rows, class Cell>
json Column(const Rows& rows, const Cell& cell) {
  json::array_t column;
  column.reserve(std::ranges::size(rows));
  for (const auto& row : rows) column.emplace_back(std::invoke(cell, row));
  return column;
}

// Lists each distinct text once.
class Dictionary {
 public:
  int IndexOf(std::string_view text) {
    const auto [entry, is_new] = indices_.try_emplace(text, static_cast<int>(texts_.size()));
    if (is_new) texts_.push_back(text);
    return entry->second;
  }

  const std::vector<std::string_view>& texts() const { return texts_; }

 private:
  std::unordered_map<std::string_view, int> indices_;
  std::vector<std::string_view> texts_;
};

json WithCost(json object, const Cost& cost) {
  object["micros"] = cost.micros;
  object["bytes"] = cost.bytes;
  object["count"] = cost.count;
  return object;
}

json OrNull(std::optional<double> value) { return value ? json(*value) : json(); }

json DescribeDevice(const DeviceReport& device) {
  return {{"name", device.name},          {"task", DeviceName::Parse(device.name).TaskName()},
          {"used", device.is_used},       {"is_alias", device.is_alias},
          {"nodes", device.nodes},        {"ops_run", device.ops_run},
          {"micros", device.cost.micros}, {"busy_micros", device.busy_micros},
          {"bytes", device.cost.bytes}};
}

// What only some nodes have.
void AddSparseColumns(const GraphReport& report, json& reply) {
  json notes = json::array();
  json shares = json::array();
  json unhonoured = json::array();
  for (size_t index = 0; index < report.nodes.size(); ++index) {
    const NodeReport& node = report.nodes[index];
    if (node.rewrite != Rewrite::kNone || !node.done_by.empty() || !node.ran_as.empty() ||
        !node.shapes.empty()) {
      notes.push_back({{"node", index},
                       {"rewrite", kRewriteNames[static_cast<size_t>(node.rewrite)]},
                       {"by", node.done_by},
                       {"ran_as", node.ran_as},
                       {"shapes", node.shapes}});
    }
    if (node.placement.honours_request == false) unhonoured.push_back(index);
    if (node.shares.size() < 2) continue;
    for (const auto& [device, cost] : node.shares)
      shares.push_back(WithCost({{"node", index}, {"device", device}}, cost));
  }
  reply["notes"] = std::move(notes);
  reply["shares"] = std::move(shares);
  reply["unhonoured"] = std::move(unhonoured);
}

}  // namespace

json StructureColumns(const IndexedGraph& graph, const std::vector<Role>& roles) {
  const std::vector<Node>& nodes = graph.logged().nodes;
  Dictionary ops;
  Dictionary requests;
  json reply;
  reply["dialect"] = kDialectNames[static_cast<size_t>(graph.logged().dialect)];

  json& columns = reply["nodes"];
  columns["name"] = Column(nodes, &Node::name);
  columns["op"] = Column(nodes, [&](const Node& node) { return ops.IndexOf(node.op); });
  columns["scope"] = Column(std::views::iota(NodeIndex{0}, graph.size()),
                            [&](NodeIndex node) { return graph.ScopeOf(node); });
  columns["role"] = roles;
  columns["request"] = Column(
      nodes, [&](const Node& node) { return node.device.empty() ? -1 : requests.IndexOf(node.device); });
  columns["shapes"] = Column(nodes, &Node::output_shapes);
  reply["ops"] = ops.texts();
  reply["requests"] = requests.texts();

  const std::vector<ScopeTree::Scope>& scopes = graph.scope_tree().scopes();
  reply["scopes"]["name"] = Column(scopes, &ScopeTree::Scope::name);
  reply["scopes"]["parent"] = Column(scopes, &ScopeTree::Scope::parent);
  reply["scopes"]["parent"][ScopeTree::kRoot] = -1;
  reply["edges"]["from"] = Column(graph.edges(), &Edge::from);
  reply["edges"]["to"] = Column(graph.edges(), &Edge::to);
  reply["edges"]["slot"] = Column(graph.edges(), &Edge::slot);
  reply["missing_inputs"] = Column(graph.missing_inputs(), [](const MissingInput& input) {
    return json{{"node", input.node}, {"name", input.name}};
  });
  return reply;
}

json AnalysisColumns(const IndexedGraph& graph, const GraphReport& report) {
  json reply;
  reply["step_micros"] = report.step_micros;
  reply["devices"] = Column(report.devices, DescribeDevice);

  json& columns = reply["nodes"];
  columns["device"] = Column(report.nodes, [](const NodeReport& node) { return node.placement.device; });
  columns["source"] = Column(report.nodes, [](const NodeReport& node) { return node.placement.source; });
  columns["status"] = Column(
      report.nodes, [](const NodeReport& node) { return node.status ? static_cast<int>(*node.status) : -1; });
  columns["micros"] = Column(report.nodes, [](const NodeReport& node) { return node.cost.micros; });
  columns["bytes"] = Column(report.nodes, [](const NodeReport& node) { return node.cost.bytes; });
  columns["count"] = Column(report.nodes, [](const NodeReport& node) { return node.cost.count; });
  reply["scopes"]["micros"] = Column(report.scopes, &Cost::micros);
  reply["scopes"]["bytes"] = Column(report.scopes, &Cost::bytes);
  AddSparseColumns(report, reply);

  reply["crossing_edges"] = report.crossing_edges;
  reply["added_ops"] = Column(report.added_ops, [](const auto& entry) {
    const auto& [key, added] = entry;
    return WithCost({{"name", key.first}, {"op", added.op}, {"scope", added.scope}, {"device", key.second}},
                    added.cost);
  });
  reply["transfers"] = Column(report.transfers, [&](const auto& entry) {
    const auto& [route, transfer] = entry;
    const NodeIndex producer = graph.Find(route.tensor);
    return json{{"tensor", route.tensor},
                {"node", producer == kNoNode ? int64_t{-1} : producer},
                {"from", route.from},
                {"to", route.to},
                {"bytes", OrNull(transfer.bytes)},
                {"micros", OrNull(transfer.micros)},
                {"count", transfer.count}};
  });
  return reply;
}

}  // namespace tensorglass
