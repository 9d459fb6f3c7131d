#include "formats/function_calls.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

namespace tensorglass {
namespace {

// Functions that each call the next one twice would otherwise make a small file an endless graph.
constexpr size_t kMostCopiedNodes = 1'000'000;
constexpr size_t kDeepestCall = 48;

// The call's inputs from `first_input` on become the function's arguments from `first_argument` on.
struct Binding {
  size_t first_input = 0;
  size_t first_argument = 0;
};

struct Call {
  size_t node;
  const Function* function;
  std::string scope;
  std::optional<Binding> binding;  // Where it is known.
  std::vector<const Function*> callers;
};

std::optional<Binding> BindingOf(const NodeDef& def, const Function& function) {
  const std::string& op = def.node.op;
  if (op.ends_with("PartitionedCall") || op.ends_with("While")) return Binding{};
  if (op.ends_with("If") || op.ends_with("Case")) return Binding{.first_input = 1};
  // A dataset's function takes an element, and then what it captured, which follows the input dataset.
  const bool has_captures = def.captured_inputs > 0 && def.captured_inputs <= function.arguments.size();
  if (!has_captures || op.find("Dataset") == std::string::npos) return std::nullopt;
  return Binding{.first_input = 1, .first_argument = function.arguments.size() - def.captured_inputs};
}

std::string ScopeOf(const NodeDef& def, size_t index) {
  const std::string& attribute = def.functions[index].attribute;
  std::string scope = def.node.name + "/";
  if (attribute == "branches") return scope + "branch" + std::to_string(index) + "/";
  if (def.functions.size() == 1) return scope;
  std::string_view part = attribute;
  if (part.ends_with("_branch")) part.remove_suffix(std::string_view("_branch").size());
  return scope + std::string(part) + "/";
}

class Expander {
 public:
  explicit Expander(const FunctionLibrary& library) : library_(library) {}

  Graph Expand(std::vector<NodeDef> nodes) {
    graph_.nodes.reserve(nodes.size());
    for (NodeDef& def : nodes) Add(std::move(def), {});
    // Breadth first, so that it is the deepest calls that stay closed if there are too many.
    for (size_t copied = 0; !calls_.empty(); calls_.pop_front()) {
      const Call& call = calls_.front();
      if (std::ranges::find(call.callers, call.function) != call.callers.end()) continue;  // Recursion.
      copied += call.function->arguments.size() + call.function->body.size();
      if (copied > kMostCopiedNodes || call.callers.size() > kDeepestCall) {
        graph_.is_cut_short = true;
        break;
      }
      CopyBody(call);
    }
    return std::move(graph_);
  }

 private:
  void Add(NodeDef def, const std::vector<const Function*>& callers) {
    const size_t index = graph_.nodes.size();
    if (const auto own = library_.find(def.node.op); own != library_.end()) {
      calls_.push_back({index, &own->second, def.node.name + "/", Binding{}, callers});
    }
    for (size_t i = 0; i < def.functions.size(); ++i) {
      const auto named = library_.find(def.functions[i].function);
      if (named == library_.end() || def.functions[i].attribute.starts_with('_')) continue;
      calls_.push_back({index, &named->second, ScopeOf(def, i), BindingOf(def, named->second), callers});
    }
    def.node.own_inputs = def.node.inputs.size();
    graph_.nodes.push_back(std::move(def.node));
  }

  void CopyBody(const Call& call) {
    const std::string caller = graph_.nodes[call.node].name;
    std::vector<const Function*> callers = call.callers;
    callers.push_back(call.function);

    for (size_t i = 0; i < call.function->arguments.size(); ++i) {
      Node argument{.name = call.scope + call.function->arguments[i],
                    .op = "_Arg",
                    .caller = caller,
                    .body = call.scope};
      const Node& outer = graph_.nodes[call.node];
      if (call.binding && i >= call.binding->first_argument) {
        const size_t given = call.binding->first_input + i - call.binding->first_argument;
        if (given < outer.own_inputs) argument.inputs = {outer.inputs[given]};
      }
      graph_.nodes.push_back(std::move(argument));
    }
    for (NodeDef def : call.function->body) {
      def.node.name.insert(0, call.scope);
      for (NodeInput& input : def.node.inputs) input.node.insert(0, call.scope);
      for (std::string& other : def.node.colocated_with) other.insert(0, call.scope);
      def.node.caller = caller;
      def.node.body = call.scope;
      Add(std::move(def), callers);
    }
    for (const NodeInput& result : call.function->results) {
      graph_.nodes[call.node].inputs.push_back({call.scope + result.node, result.slot});
    }
  }

  const FunctionLibrary& library_;
  Graph graph_;
  std::deque<Call> calls_;
};

}  // namespace

Graph ExpandCalls(std::vector<NodeDef> nodes, const FunctionLibrary& library) {
  return Expander(library).Expand(std::move(nodes));
}

}  // namespace tensorglass
