#include "storage/remote/s3_store.h"

#include <atomic>

#include <fmt/format.h>

#include "base/text.h"
#include "storage/remote/s3_client.h"
#include "storage/remote/s3_listing.h"
#include "storage/remote/s3_upload.h"
#include "storage/remote/timestamp.h"

namespace tensorglass::remote {
namespace {

using Kind = RemoteError::Kind;

class S3Store final : public ObjectStore {
 public:
  explicit S3Store(std::string bucket) : client_(std::move(bucket)) {}

  RemoteResult<std::vector<ObjectInfo>> List(const std::string& prefix) override {
    const std::string query = "encoding-type=url&list-type=2&prefix=" + EncodeUrlPart(prefix);
    std::vector<ObjectInfo> objects;
    std::string position;
    do {
      const RemoteResult<HttpReply> reply = client_.Call({Purpose::kList, "", query + position, {}});
      if (!reply) return tl::make_unexpected(reply.error());
      const std::optional<std::string> next = ReadS3Page(reply->body, objects);
      if (!next || (!next->empty() && next == position)) return Strange(prefix);
      position = *next;
    } while (!position.empty());
    return objects;
  }

  // It asks for a byte, since the refusal of a HEAD request has no body to say why.
  RemoteResult<ObjectInfo> Head(const std::string& key) override {
    if (key.empty())
      return tl::make_unexpected(
          RemoteError{Kind::kMissing, client_.UrlOf(key) + " is a bucket.", "Name an object in it."});
    char byte = 0;
    S3Call call{Purpose::kRead, key, "", {}};
    AskForRange(call.http, 0, {&byte, 1});
    RemoteResult<HttpReply> reply = client_.Call(call);
    if (reply && reply->status == 416) {
      call.http = {};
      call.http.method = "HEAD";
      reply = client_.Call(call);
    }
    if (!reply) return tl::make_unexpected(reply.error());
    const std::string range = reply->Header("content-range");
    const auto size = ParseNumber<uint64_t>(reply->status == 206 ? range.substr(range.find('/') + 1)
                                                                 : reply->Header("content-length"));
    if (!size) return Strange(key);
    return ObjectInfo{key, *size, ParseHttpDate(reply->Header("last-modified")).value_or(0),
                      VersionOfEtag(reply->Header("etag"))};
  }

  RemoteResult<size_t> Read(const std::string& key, const std::optional<std::string>& version,
                            uint64_t offset, std::span<char> out) override {
    return ReadRange(client_.UrlOf(key), offset, out, [&](uint64_t position, std::span<char> rest) {
      return Fetch(key, version.value_or(""), position, rest);
    });
  }

  RemoteResult<ObjectInfo> Write(const std::string& key, const ByteSource& source, uint64_t size,
                                 const std::optional<ObjectInfo>& earlier) override {
    if (earlier && earlier->size >= kSmallestS3Part && earlier->size <= size && can_append_) {
      RemoteResult<ObjectInfo> appended = Append(key, source, size, *earlier);
      if (appended || appended.error().kind == Kind::kOutage) return appended;
      // If only appending is refused, the store cannot copy parts, or this writer may not read.
      const bool is_lasting =
          appended.error().kind == Kind::kDenied || appended.error().kind == Kind::kRefused;
      RemoteResult<ObjectInfo> whole = UploadToS3(client_, key, source, size, std::nullopt);
      if (whole && is_lasting) can_append_ = false;
      return whole;
    }
    return UploadToS3(client_, key, source, size, std::nullopt);
  }

  RemoteResult<void> Delete(const std::string& key) override {
    // Without a key, the request would be one to delete the bucket.
    if (key.empty()) return {};
    S3Call call{Purpose::kWrite, key, "", {}};
    call.http.method = "DELETE";
    const RemoteResult<HttpReply> reply = client_.Call(call);
    if (!reply && reply.error().kind != Kind::kMissing) return tl::make_unexpected(reply.error());
    return {};
  }

 private:
  tl::unexpected<RemoteError> Strange(std::string_view key) const {
    return tl::make_unexpected(StrangeReply(client_.UrlOf(key), "AWS_ENDPOINT_URL"));
  }

  RemoteResult<HttpReply> Fetch(const std::string& key, const std::string& version, uint64_t offset,
                                std::span<char> out) {
    S3Call call{Purpose::kRead, key, "", {}};
    AskForRange(call.http, offset, out);
    if (!version.empty()) call.http.headers.emplace_back("If-Match", fmt::format("\"{}\"", version));
    RemoteResult<HttpReply> reply = client_.Call(call);
    if (!reply || version.empty()) return reply;
    // Not every store heeds the condition.
    const std::string sent = VersionOfEtag(reply->Header("etag"));
    if (!sent.empty() && sent != version) return tl::make_unexpected(ChangedObject(client_.UrlOf(key)));
    return reply;
  }

  RemoteResult<ObjectInfo> Append(const std::string& key, const ByteSource& source, uint64_t size,
                                  const ObjectInfo& earlier) {
    // Not every store heeds the condition on a copy, and would join the new bytes to another's object.
    RemoteResult<ObjectInfo> current = Head(key);
    if (!current) return current;
    if (current->version != earlier.version) return tl::make_unexpected(ChangedObject(client_.UrlOf(key)));
    return size == current->size ? current : UploadToS3(client_, key, source, size, earlier);
  }

  S3Client client_;
  std::atomic<bool> can_append_ = true;
};

}  // namespace

std::unique_ptr<ObjectStore> OpenS3Bucket(std::string name) {
  return std::make_unique<S3Store>(std::move(name));
}

}  // namespace tensorglass::remote
