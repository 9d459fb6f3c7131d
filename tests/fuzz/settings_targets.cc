// Small files and replies: the workspace, spools, control groups, AWS's configuration, and what object stores
// say. Nothing here makes a request.
#include <array>
#include <string>
#include <vector>

#include "base/memory_size.h"
#include "fuzz/inputs.h"
#include "fuzz/scoped_variable.h"
#include "storage/remote/aws_profiles.h"
#include "storage/remote/credential_json.h"
#include "storage/remote/credential_process.h"
#include "storage/remote/credential_service.h"
#include "storage/remote/gcs_json.h"
#include "storage/remote/gzipped_object.h"
#include "storage/remote/reply_receiver.h"
#include "storage/remote/s3_listing.h"
#include "storage/remote/store_requests.h"
#include "storage/remote/timestamp.h"
#include "support/gzip.h"
#include "support/logs.h"
#include "workspace/document.h"
#include "writer/log_folder.h"
#include "writer/spool_folder.h"

namespace tensorglass::fuzz {
namespace {

void FuzzWorkspaceFile(std::string_view text) {
  for (const auto kind : {workspace::DocumentKind::kStored, workspace::DocumentKind::kExported}) {
    const auto contents = workspace::ParseDocument(text, kind);
    if (!contents) continue;
    Require(workspace::ParseDocument(workspace::FormatDocument(*contents, kind), kind).has_value(),
            "a workspace that was read can be saved and read again");
  }
}

void FuzzSpoolFiles(std::string_view input) {
  const test::TemporaryFolder folder;
  const SpoolFolder spool(folder.Path());
  folder.Write(spool.Record(), std::string(TakePart(input)));
  folder.Write(spool.Status(), std::string(input));
  if (const Result<SpoolRecord> record = spool.ReadRecord()) PlainEndpoint(record->endpoint);
  spool.ReadStatus();
}

void FuzzAwsFiles(std::string_view input) {
  // The same paths each time, since setenv keeps every value for good.
  static const test::TemporaryFolder kFolder;
  kFolder.Write("config", std::string(TakePart(input)));
  kFolder.Write("credentials", std::string(input));
  const ScopedVariable config("AWS_CONFIG_FILE", kFolder.Path("config"));
  const ScopedVariable credentials("AWS_SHARED_CREDENTIALS_FILE", kFolder.Path("credentials"));
  const remote::Environment environment = remote::Environment::OfProcess();
  if (const auto read = remote::AwsConfiguration::Read(environment))
    Touch(read->EndpointUrl("s3") + read->Region());
}

void FuzzStoreText(std::string_view text) {
  if (const auto url = remote::ParseObjectUrl(text); !url) Touch(url.error());
  remote::ParseTimestamp(text);
  remote::ParseHttpDate(text);
  remote::SecretJson::Parse(text);
  remote::ReadGcsObject(text);
  remote::ReadGcsPage(text);
  Touch(remote::QuoteStore(remote::ReadGcsErrorMessage({.body = std::string(text)}), {"secret"}));
  std::vector<remote::ObjectInfo> objects;
  remote::ReadS3Page(text, objects);
  remote::SplitCommand(text);
  remote::OriginOf(std::string(text));
  const remote::UrlParts parts = remote::SplitUrl(text);
  for (const std::string_view part : {parts.scheme, parts.authority, parts.path, parts.query}) Touch(part);
  Touch(ResolveLogFolder("s3:" + std::string(text)).value_or(""));

  std::string out(2, '\0');
  const auto reply_with_range = [text](uint64_t, std::span<char>) -> remote::RemoteResult<remote::HttpReply> {
    return remote::HttpReply{.status = 206, .headers = {{"content-range", std::string(text)}}, .filled = 1};
  };
  Require(remote::ReadRange("object", 0, out, reply_with_range).value_or(0) <= 1,
          "a range is taken only once");
}

void FuzzGzippedObject(std::string_view stored) {
  const auto object = remote::GzippedObject::Open(
      "object", {.size = stored.size()},
      [stored](uint64_t offset, std::span<char> out) -> remote::RemoteResult<size_t> {
        return stored.copy(out.data(), out.size(), offset);
      });
  std::string plain(64, '\0');
  plain.resize(object.value()->Read(0, plain).value_or(0));
}

// The lines of a header, and then the pieces of a body.
void FuzzHttpReply(std::string_view input) {
  std::vector<char> into(TakeChoice(input, 32));
  remote::ReplyReceiver receiver({.into = into, .range_start = TakeChoice(input, 8)});
  for (std::string_view header = TakePart(input); !header.empty();)
    receiver.TakeHeader(Isolated(TakePart(header, "\n")).view());
  for (bool wants_more = true; wants_more && !input.empty();)
    wants_more = receiver.TakeBody(Isolated(TakePart(input)).view());
  const bool is_full = receiver.is_full();
  const remote::HttpReply reply = std::move(receiver).Finish();
  Require(is_full ? reply.filled == into.size() : reply.filled <= into.size(), "a body stays in its buffer");
  Require(reply.IsSuccess() || reply.filled == 0, "a refusal is not taken for an object's bytes");
}

void FuzzControlGroups(std::string_view input) {
  // It would lead out of the folder.
  if (input.find("..") != std::string_view::npos) return;
  static const test::TemporaryFolder kRoot;
  kRoot.Write("proc/self/cgroup", std::string(TakePart(input)));
  kRoot.Write("sys/fs/cgroup/job/memory.max", std::string(input));
  kRoot.Write("sys/fs/cgroup/memory/memory.limit_in_bytes", std::string(input));
  ControlGroupMemoryLimit(kRoot.Path());
}

constexpr std::array kSettingsReaders = {FuzzWorkspaceFile, FuzzSpoolFiles, FuzzAwsFiles,     FuzzStoreText,
                                         FuzzGzippedObject, FuzzHttpReply,  FuzzControlGroups};

void FuzzSettings(std::string_view input) {
  const auto read = kSettingsReaders[TakeChoice(input, kSettingsReaders.size())];
  read(input);
}

Seeds SettingsSeeds() {
  const test::TemporaryFolder folder;
  const SpoolFolder spool(folder.Path());
  Require(spool.WriteRecord({"s3://bucket", "http://me:word@127.0.0.1:9/", "host", "boot"}).has_value(),
          "a spool can be written");
  spool.WriteStatus({7, UploadTrouble{"It is refused.", true}});
  return {
      WithChoice(0, DataFile("workspace/stored-version-1.json")),
      WithChoice(0, DataFile("workspace/exported-version-1.json")),
      WithChoice(1, JoinParts({DataFile(spool.Record()), DataFile(spool.Status())})),
      WithChoice(
          2,
          JoinParts({"[default]\nregion = a # b\nservices: s\n[services \"s\"]\ns3 =\n  endpoint_url = 'u'\n",
                     "[default]\r\naws_access_key_id=k\r\ncredential_process = a ; b"})),
      WithChoice(3, "s3://bucket/runs//a/"),
      WithChoice(3, "2024-05-01T12:00:00.250+01:00"),
      WithChoice(3, R"({"nextPageToken":"t","items":[{"name":"a","size":"1","updated":"2024-05-01T12:00:00Z",
"generation":"7","contentEncoding":"gzip"}]})"),
      WithChoice(3,
                 "<ListBucketResult><EncodingType>url</EncodingType><IsTruncated>true</IsTruncated>"
                 "<NextContinuationToken>t</NextContinuationToken><Contents><Key>a+%41</Key><Size>1</Size>"
                 "<LastModified>2024-05-01T12:00:00Z</LastModified><ETag>&quot;e&quot;</ETag></Contents></"
                 "ListBucketResult>"),
      WithChoice(3, R"({"error":{"message":"No."}})"),
      WithChoice(3, "bytes 0-0/1"),
      WithChoice(3, "Wed, 01 May 2024 12:00:00 GMT"),
      WithChoice(3, "https://me@[::1]:9/a?b"),
      WithChoice(3, R"(vault 'a b' "c\"" d\ e)"),
      WithChoice(4, test::Gzip("a log, a log, a log")),
      WithChoice(
          5, WithChoice(4, WithChoice(2, JoinParts({"HTTP/1.1 100 Continue\r\nHTTP/1.1 200 OK\r\nETag: e\r\n",
                                                    "a", " log file"})))),
      WithChoice(6, JoinParts({"0::/job/step\n4:cpu,memory:/docker/a\n", "9000\n"}))};
}

FUZZ_TARGET(settings, FuzzSettings, SettingsSeeds);

}  // namespace
}  // namespace tensorglass::fuzz
