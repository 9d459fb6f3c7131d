#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/ids.h"

namespace tensorglass {

// Gives each tag one id for all runs. Thread-safe. Ids count up from 0, and names last as long as the table.
class TagTable {
 public:
  // Takes a tag as it was logged; bytes that are not UTF-8 are escaped in its name.
  TagId Intern(std::string_view logged_tag);

  std::optional<TagId> Find(std::string_view name) const;
  std::string_view Name(TagId tag) const;

 private:
  mutable std::mutex mutex_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, TagId> ids_;
};

}  // namespace tensorglass
