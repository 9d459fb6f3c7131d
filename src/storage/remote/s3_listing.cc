#include "storage/remote/s3_listing.h"

#include <charconv>
#include <pugixml.hpp>

#include "base/text.h"
#include "storage/remote/http_client.h"
#include "storage/remote/s3_upload.h"
#include "storage/remote/timestamp.h"

namespace tensorglass::remote {
namespace {

// As a form's field is: a plus sign stands for a space.
std::string DecodeListedKey(std::string_view text) {
  std::string key;
  for (size_t at = 0; at < text.size(); ++at) {
    const char* digits = text.data() + at + 1;
    unsigned char byte = 0;
    if (text[at] == '%' && at + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      key += static_cast<char>(byte);
      at += 2;
    } else {
      key += text[at] == '+' ? ' ' : text[at];
    }
  }
  return key;
}

}  // namespace

std::optional<std::string> ReadS3Page(std::string_view body, std::vector<ObjectInfo>& objects) {
  pugi::xml_document document;
  if (!document.load_buffer(body.data(), body.size())) return std::nullopt;
  const pugi::xml_node page = document.child("ListBucketResult");
  if (page.empty()) return std::nullopt;
  // Not every store heeds the request to encode keys.
  const bool is_encoded = std::string_view(page.child_value("EncodingType")) == "url";
  for (const pugi::xml_node entry : page.children("Contents")) {
    const std::string key = entry.child_value("Key");
    const auto size = ParseNumber<uint64_t>(entry.child_value("Size"));
    if (!size) return std::nullopt;
    objects.push_back({is_encoded ? DecodeListedKey(key) : key, *size,
                       ParseTimestamp(entry.child_value("LastModified")).value_or(0),
                       VersionOfEtag(entry.child_value("ETag"))});
  }
  if (std::string_view(page.child_value("IsTruncated")) != "true") return "";
  const std::string_view token = page.child_value("NextContinuationToken");
  if (!token.empty()) return "&continuation-token=" + EncodeUrlPart(token);
  // A store that knows only the first version of the listing gives no token.
  if (objects.empty()) return std::nullopt;
  return "&marker=" + EncodeUrlPart(objects.back().key);
}

}  // namespace tensorglass::remote
