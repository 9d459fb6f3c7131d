#include "store/tag_table.h"

#include <utility>

#include "base/text.h"

namespace tensorglass {

TagId TagTable::Intern(std::string_view logged_tag) {
  std::string name = EscapeInvalidUtf8(logged_tag);
  const std::scoped_lock lock(mutex_);
  if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
  const auto id = static_cast<TagId>(names_.size());
  ids_.emplace(names_.emplace_back(std::move(name)), id);
  return id;
}

std::optional<TagId> TagTable::Find(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const auto known = ids_.find(name);
  if (known == ids_.end()) return std::nullopt;
  return known->second;
}

std::string_view TagTable::Name(TagId tag) const {
  const std::scoped_lock lock(mutex_);
  return names_[static_cast<size_t>(tag)];
}

}  // namespace tensorglass
