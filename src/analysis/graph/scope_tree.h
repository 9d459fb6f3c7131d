#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/graph.h"

namespace tensorglass {

using ScopeIndex = uint32_t;

// The scopes that the slashes in nodes' names make. It refers to those names, so the nodes must outlive it.
class ScopeTree {
 public:
  static constexpr ScopeIndex kRoot = 0;

  struct Scope {
    std::string_view name;
    ScopeIndex parent;  // Always an earlier scope. The root is its own.
  };

  explicit ScopeTree(std::span<const Node> nodes);

  const std::vector<Scope>& scopes() const { return scopes_; }

  // The innermost scope around a name. A name that is a scope's, as a variable's is, lies inside that scope.
  ScopeIndex Around(std::string_view name) const;

 private:
  void AddScopesOf(std::string_view name);

  std::vector<Scope> scopes_ = {{"", kRoot}};
  std::unordered_map<std::string_view, ScopeIndex> by_name_;
};

}  // namespace tensorglass
