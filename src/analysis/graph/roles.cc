#include "analysis/graph/roles.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "analysis/graph/ops.h"
#include "base/text.h"

namespace tensorglass {
namespace {

// TensorFlow makes a name unique by adding "_1", "_2" and so on.
std::string_view WithoutSerial(std::string_view part) {
  const size_t last = part.find_last_not_of("0123456789");
  const bool has_serial = last != std::string_view::npos && last + 1 < part.size() && part[last] == '_';
  return has_serial ? part.substr(0, last) : part;
}

std::string_view LastPart(std::string_view name) { return WithoutSerial(name.substr(name.rfind('/') + 1)); }

Role RoleOfNamePart(std::string_view part) {
  if (ops::IsOneOf(part, {"gradients", "gradient_tape", "global_step", "GradientDescent", "SGD", "Momentum",
                          "Adam", "adam", "AdamW", "adamw", "Adamax", "Nadam", "Adagrad", "Adadelta",
                          "RMSProp", "RMSprop", "rmsprop", "Ftrl"})) {
    return Role::kOptimizer;
  }
  if (ops::IsOneOf(part, {"Initializer", "initial_value", "report_uninitialized_variables",
                          "report_uninitialized_resources", "init_all_tables"})) {
    return Role::kInitializer;
  }
  return part == "saver_filename" ? Role::kSaver : Role::kModel;
}

Role RoleOfOp(const Node& node) {
  if (ops::IsApply(node.op)) return Role::kOptimizer;
  if (ops::SavesOrRestores(node.op)) return Role::kSaver;
  if (ops::Mentions(node.op, {"Summary"})) return Role::kSummary;
  const bool sets_first_value = ops::IsOneOf(node.op, {"Assign", "AssignVariableOp"}) &&
                                !node.inputs.empty() && node.name == node.inputs[0].node + "/Assign";
  const bool initializes = sets_first_value || ops::FillsTable(node.op) ||
                           ops::IsOneOf(node.op, {"IsVariableInitialized", "VarIsInitializedOp",
                                                  "MakeIterator", "IteratorToStringHandle"}) ||
                           (node.op == "NoOp" && LastPart(node.name) == "init");
  return initializes ? Role::kInitializer : Role::kModel;
}

class RoleFinder {
 public:
  explicit RoleFinder(const IndexedGraph& graph)
      : graph_(graph),
        scopes_(graph.scope_tree().scopes()),
        roles_(graph.size()),
        is_inherited_(graph.size()) {}

  std::vector<Role> Find() {
    AssignByNameAndOp();
    // An optimiser's own variables show only once their readers have stepped aside, and then free more.
    for (int round = 0; round < 2; ++round) {
      SpreadToConsumers();
      SpreadToProducers();
    }
    return std::move(roles_);
  }

 private:
  void AssignByNameAndOp() {
    std::vector<Role> scope_roles(scopes_.size());
    for (NodeIndex node = 0; node < graph_.size(); ++node) {
      roles_[node] = RoleOfOp(graph_[node]);
      if (const ScopeIndex scope = ScopeOwnedBy(node); scope != ScopeTree::kRoot)
        scope_roles[scope] = roles_[node];
    }
    for (ScopeIndex scope = 1; scope < scopes_.size(); ++scope) {
      const Role outer = scope_roles[scopes_[scope].parent];
      if (outer != Role::kModel) scope_roles[scope] = outer;
      if (scope_roles[scope] == Role::kModel)
        scope_roles[scope] = RoleOfNamePart(LastPart(scopes_[scope].name));
    }
    for (NodeIndex node = 0; node < graph_.size(); ++node) {
      const Role of_scope = scope_roles[graph_.ScopeOf(node)];
      if (of_scope != Role::kModel && roles_[node] != Role::kSummary) roles_[node] = of_scope;
      if (roles_[node] == Role::kModel) roles_[node] = RoleOfNamePart(LastPart(graph_[node].name));
    }
  }

  // The scope that the node shows to be all plumbing, or the root.
  ScopeIndex ScopeOwnedBy(NodeIndex index) const {
    const Node& node = graph_[index];
    const bool saves = ops::SavesOrRestores(node.op);
    if (!node.caller.empty() && (saves || ops::FillsTable(node.op))) {
      return graph_.scope_tree().Around(node.caller);
    }
    // An optimiser under any name makes NAME/update_VARIABLE/Apply.
    const size_t update = ops::IsApply(node.op) ? node.name.find("/update_") : std::string::npos;
    if (update != std::string::npos) return graph_.scope_tree().Around(node.name.substr(0, update));
    ScopeIndex scope = saves ? graph_.ScopeOf(index) : ScopeTree::kRoot;
    while (scope != ScopeTree::kRoot && LastPart(scopes_[scope].name) != "save")
      scope = scopes_[scope].parent;
    return scope;
  }

  // What takes nothing but plumbing and constants is plumbing.
  void SpreadToConsumers() {
    for (const NodeIndex node : graph_.in_order()) {
      if (roles_[node] != Role::kModel) continue;
      for (const Edge& edge : graph_.InputsOf(node)) {
        if (ops::IsConstant(graph_[edge.from].op)) continue;
        roles_[node] = roles_[edge.from];
        if (roles_[node] == Role::kModel) break;
      }
      is_inherited_[node] = roles_[node] != Role::kModel;
    }
  }

  // What feeds nothing but plumbing is plumbing, unless it computes on the model's data, as a loss does.
  void SpreadToProducers() {
    const std::vector<bool> has_model_data = FindModelData();
    for (const NodeIndex node : graph_.in_order() | std::views::reverse) {
      // What a node is for says more than what it reads: a summary may be made from the global step.
      const bool is_open = roles_[node] == Role::kModel || is_inherited_[node];
      const Role served = is_open ? OnlyRoleServed(node) : Role::kModel;
      if (served == Role::kModel) continue;
      const bool is_slot = ops::IsVariable(graph_[node].op) && served == Role::kOptimizer && !IsTrained(node);
      if (!has_model_data[node] || is_slot || ReadsVariable(node)) roles_[node] = served;
    }
  }

  // The first, in the order of Role, that the node's consumers have.
  Role OnlyRoleServed(NodeIndex node) const {
    std::optional<Role> served;
    for (const Edge& edge : graph_.OutputsOf(node))
      served = std::min(served.value_or(Role::kSummary), roles_[edge.to]);
    return served.value_or(Role::kModel);
  }

  bool ReadsVariable(NodeIndex node) const {
    const NodeIndex input = graph_.FirstInputOf(node);
    return input != kNoNode && ops::IsVariable(graph_[input].op) && !ops::Computes(graph_[node].op);
  }

  bool IsTrained(NodeIndex variable) const {
    return std::ranges::any_of(graph_.OutputsOf(variable), [&](const Edge& edge) {
      return ops::IsApply(graph_[edge.to].op) && graph_.FirstInputOf(edge.to) == variable;
    });
  }

  // Whatever comes from the model's inputs or variables.
  std::vector<bool> FindModelData() const {
    std::vector<bool> has_data(graph_.size());
    std::vector<NodeIndex> pending;
    const auto reach = [&](NodeIndex node) {
      if (roles_[node] != Role::kModel || has_data[node]) return;
      has_data[node] = true;
      pending.push_back(node);
    };
    for (NodeIndex node = 0; node < graph_.size(); ++node) {
      const std::string& op = graph_[node].op;
      if (graph_.FirstInputOf(node) == kNoNode && !ops::IsConstant(op) && op != "NoOp") reach(node);
    }
    while (!pending.empty()) {
      const NodeIndex node = pending.back();
      pending.pop_back();
      for (const Edge& edge : graph_.OutputsOf(node)) {
        if (!edge.is_control()) reach(edge.to);
      }
    }
    return has_data;
  }

  const IndexedGraph& graph_;
  const std::vector<ScopeTree::Scope>& scopes_;
  std::vector<Role> roles_;
  std::vector<bool> is_inherited_;  // The role is only that of its inputs.
};

// tensorglass.torch.watch gives the backward pass and the update namespaces of their own.
std::vector<Role> FindPyTorchRoles(const IndexedGraph& graph) {
  std::vector<Role> roles;
  roles.reserve(graph.size());
  for (const Node& node : graph.logged().nodes) {
    const bool trains = node.op.starts_with("autograd::") || node.op.starts_with("optim::");
    roles.push_back(trains ? Role::kOptimizer : Role::kModel);
  }
  return roles;
}

}  // namespace

std::vector<Role> FindRoles(const IndexedGraph& graph) {
  if (graph.logged().dialect == Graph::Dialect::kPyTorch) return FindPyTorchRoles(graph);
  if (graph.logged().dialect == Graph::Dialect::kTensorFlow) {
    std::vector<Role> roles = RoleFinder(graph).Find();
    if (std::ranges::count(roles, Role::kModel) > 0) return roles;
  }
  return std::vector<Role>(graph.size(), Role::kModel);
}

}  // namespace tensorglass
