#include "server/http.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#define ZLIB_CONST
#include <fmt/format.h>
#include <zlib.h>

#include "base/text.h"

namespace tensorglass {
namespace {

// A plus sign stands for a space in a query, and for itself in a path.
std::string Decode(std::string_view text, char plus) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      decoded += static_cast<char>(byte);
      i += 2;
    } else {
      decoded += text[i] == '+' ? plus : text[i];
    }
  }
  return decoded;
}

std::optional<std::string> Gzip(std::string_view text) {
  constexpr int kGzipWindowBits = 15 + 16;
  constexpr int kMemoryLevel = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindowBits, kMemoryLevel, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    return std::nullopt;
  }
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const bool finished = deflate(&stream, Z_FINISH) == Z_STREAM_END;
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return finished ? std::optional(std::move(packed)) : std::nullopt;
}

}  // namespace

std::string DecodePath(std::string_view text) { return Decode(text, '+'); }

std::string EncodePath(std::string_view path) {
  constexpr std::string_view kPlainMarks = "/-._~@:+,=";
  std::string encoded;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = std::isalnum(byte) != 0 || kPlainMarks.find(c) != std::string_view::npos;
    encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

void Request::SetTarget(std::string_view target) {
  raw_query = target.substr(std::min(target.find('?'), target.size()));
  path = DecodePath(TakeUntil(target, '?'));
  while (!target.empty()) {
    std::string_view value = TakeUntil(target, '&');
    const std::string_view name = TakeUntil(value, '=');
    query.emplace(Decode(name, ' '), Decode(value, ' '));
  }
}

std::optional<std::string> Request::Parameter(std::string_view name) const {
  const auto [first, last] = query.equal_range(name);
  return first == last ? std::nullopt : std::optional(first->second);
}

std::string Request::RequiredParameter(std::string_view name) const {
  std::optional<std::string> value = Parameter(name);
  if (!value) throw HttpError::InvalidArgument("the parameter `" + std::string(name) + "` is required");
  return std::move(*value);
}

std::pair<std::string, std::string> AttachmentHeader(std::string name, std::string_view ending) {
  constexpr size_t kLongest = 100;
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  return {"Content-Disposition",
          fmt::format("attachment; filename=\"{}{}\"", name.substr(0, kLongest), ending)};
}

void CompressIfWorthwhile(Response& response) {
  constexpr size_t kShortest = 1024;
  constexpr size_t kLongest = size_t{1} << 30;  // zlib counts in 32 bits.
  const bool is_text = response.content_type.starts_with("text/") || response.content_type == kJsonType;
  if (!is_text || response.append_more || response.body.size() < kShortest || response.body.size() > kLongest)
    return;
  if (std::optional<std::string> packed = Gzip(response.body)) {
    response.body = std::move(*packed);
    response.headers.emplace_back("Content-Encoding", "gzip");
    response.headers.emplace_back("Vary", "Accept-Encoding");
  }
}

}  // namespace tensorglass
