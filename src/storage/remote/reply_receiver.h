#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "storage/remote/http_client.h"

namespace tensorglass::remote {

// Puts a reply together from the lines of its header and the pieces of its body.
class ReplyReceiver {
 public:
  // Far more than a page of a listing. A wrong endpoint may send without end.
  static constexpr size_t kLargestBody = size_t{32} << 20;

  explicit ReplyReceiver(const HttpRequest& request)
      : into_(request.into), range_start_(request.range_start) {}

  // A status line starts the reply afresh, since an interim one may have come before it.
  void TakeHeader(std::string_view line);
  // False if the transfer should end: the body is too large, or `into` is full.
  bool TakeBody(std::string_view bytes);

  // Whether more came than `into` holds, which is no failure.
  bool is_full() const { return is_full_; }
  HttpReply Finish() && { return std::move(reply_); }

 private:
  std::span<char> into_;
  uint64_t range_start_;
  HttpReply reply_;
  uint64_t to_skip_ = 0;
  bool is_full_ = false;
};

}  // namespace tensorglass::remote
