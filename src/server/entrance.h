#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "server/host_policy.h"
#include "server/http.h"

namespace tensorglass {

// Decoded, and without a final slash, so the root is empty.
Result<std::string> ParsePathPrefix(std::string_view text);

// `chosen` if it is fit to be a token, or else why not. Without one, 128 random bits.
Result<std::string> MakeToken(const std::optional<std::string>& chosen);

// Decides whether a request may come in, and which route it means. Every route has two addresses:
//
//   PREFIX/ROUTE               for a Host header that the policy admits
//   PREFIX/token/TOKEN/ROUTE   for any Host header
//
// The token is in the path because the page's URLs are relative: its scripts, workers, streams and downloads
// then all carry it, even in a frame on another site, where a browser refuses cookies.
class Entrance {
 public:
  Entrance(HostPolicy hosts, std::string path_prefix, std::string token);

  // The rest of the request's path, which is empty or starts with a slash. Throws HttpError.
  std::string_view Admit(const Request& request) const;

  const std::string& path_prefix() const { return path_prefix_; }
  const std::string& token() const { return token_; }

 private:
  HostPolicy hosts_;
  std::string path_prefix_;
  std::string token_;
};

}  // namespace tensorglass
