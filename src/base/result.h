#pragma once

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include <tl/expected.hpp>

namespace tensorglass {

// A failure to be shown to the user: it names the cause and, where there is one, the fix.
template <class T>
using Result = tl::expected<T, std::string>;

inline tl::unexpected<std::string> Failure(std::string message) {
  return tl::make_unexpected(std::move(message));
}

// A failure of the operating system, which the caller puts in context.
template <class T>
using IoResult = tl::expected<T, std::error_code>;

inline tl::unexpected<std::error_code> LastIoError() {
  return tl::make_unexpected(std::error_code(errno, std::generic_category()));
}

}  // namespace tensorglass
