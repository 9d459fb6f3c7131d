#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/remote/object_store.h"

namespace tensorglass::remote {

// Appends the objects on one page of a bucket's listing.
// Gives the parameter that asks for the next page, which is empty after the last. Nothing if this is no page.
std::optional<std::string> ReadS3Page(std::string_view body, std::vector<ObjectInfo>& objects);

}  // namespace tensorglass::remote
