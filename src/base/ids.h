#pragma once

#include <cstdint>

namespace tensorglass {

// Both are handed out by the store, and mean nothing outside the process.
enum class RunId : uint32_t {};
enum class TagId : uint32_t {};

}  // namespace tensorglass
