#include "storage/remote/reply_receiver.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cctype>
#include <string>

#include "base/text.h"

namespace tensorglass::remote {
namespace {

std::string_view Trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

// A large reply has left the caches by the time it is read. An ordinary copy would first load each line that
// it overwrites, and push out what the scanners are working on.
void CopyPastCaches(std::span<char> into, size_t offset, std::string_view bytes) {
  char* out = into.data() + offset;
#ifdef __SSE2__
  constexpr size_t kLargeReply = 2 << 20;
  constexpr size_t kStep = sizeof(__m128i);
  if (into.size() >= kLargeReply && bytes.size() >= kStep) {
    const size_t head = -reinterpret_cast<uintptr_t>(out) % kStep;
    out = std::copy_n(bytes.data(), head, out);
    for (bytes.remove_prefix(head); bytes.size() >= kStep; bytes.remove_prefix(kStep), out += kStep) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(out),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes.data())));
    }
    _mm_sfence();
  }
#endif
  std::ranges::copy(bytes, out);
}

}  // namespace

void ReplyReceiver::TakeHeader(std::string_view line) {
  if (line.starts_with("HTTP/")) {
    TakeUntil(line, ' ');
    reply_ = {};
    reply_.status = ParseNumber<int>(line.substr(0, 3)).value_or(0);
    to_skip_ = reply_.status == 200 ? range_start_ : 0;
  } else if (line.find(':') != std::string_view::npos) {
    std::string name(TakeUntil(line, ':'));
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    reply_.headers[name] = Trimmed(line);
  }
}

bool ReplyReceiver::TakeBody(std::string_view bytes) {
  if (into_.empty() || !reply_.IsSuccess()) {
    reply_.body += bytes;
    return reply_.body.size() <= kLargestBody;
  }
  const size_t skipped = std::min<uint64_t>(to_skip_, bytes.size());
  to_skip_ -= skipped;
  bytes.remove_prefix(skipped);
  const size_t taken = std::min(bytes.size(), into_.size() - reply_.filled);
  CopyPastCaches(into_, reply_.filled, bytes.substr(0, taken));
  reply_.filled += taken;
  is_full_ = taken < bytes.size();
  return !is_full_;
}

}  // namespace tensorglass::remote
