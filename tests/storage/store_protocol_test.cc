#include <gtest/gtest.h>

#include "storage/remote/gzipped_object.h"
#include "storage/remote/s3_address.h"
#include "storage/remote/sigv4.h"
#include "storage/remote/timestamp.h"
#include "support/gzip.h"

namespace tensorglass::remote {
namespace {

// The example in Amazon's documentation of S3's signatures.
TEST(SignRequest, GivesThePublishedSignature) {
  HttpRequest request;
  request.url = "https://examplebucket.s3.amazonaws.com:443/test.txt";
  request.headers = {{"Range", "bytes=0-9"}};
  SignRequest(request, {"AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY", ""}, "us-east-1",
              "s3", ParseTimestamp("2013-05-24T00:00:00Z").value());
  EXPECT_EQ(request.headers.back().second,
            "AWS4-HMAC-SHA256 Credential=AKIAIOSFODNN7EXAMPLE/20130524/us-east-1/s3/aws4_request, "
            "SignedHeaders=host;range;x-amz-content-sha256;x-amz-date, "
            "Signature=f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");
}

TEST(S3Address, PutsTheBucketInTheHostOnlyWhereThatWorks) {
  const auto address = [](const AwsSettings& settings, std::string_view bucket) {
    return S3Address(settings, bucket, "a b/c+").value_or("refused");
  };
  EXPECT_EQ(address({"eu-west-1"}, "lab"), "https://lab.s3.eu-west-1.amazonaws.com/a%20b/c%2B");
  EXPECT_EQ(address({"cn-north-1"}, "lab"), "https://lab.s3.cn-north-1.amazonaws.com.cn/a%20b/c%2B");
  EXPECT_EQ(address({"eu-west-1"}, "my.lab"), "https://s3.eu-west-1.amazonaws.com/my.lab/a%20b/c%2B");
  EXPECT_EQ(address({"eu-west-1"}, "Old_Lab"), "https://s3.eu-west-1.amazonaws.com/Old_Lab/a%20b/c%2B");
  EXPECT_EQ(address({"eu-west-1", "", "path"}, "lab"), "https://s3.eu-west-1.amazonaws.com/lab/a%20b/c%2B");
  EXPECT_EQ(address({"auto", "https://store/s3/"}, "lab"), "https://store/s3/lab/a%20b/c%2B");
  EXPECT_EQ(address({"auto", "https://store", "virtual"}, "lab"), "https://lab.store/a%20b/c%2B");
  EXPECT_EQ(address({"auto", "http://127.0.0.1:9", "virtual"}, "lab"), "http://127.0.0.1:9/lab/a%20b/c%2B");
  EXPECT_EQ(address({"eu-west-1"}, "lab#"), "refused");
  EXPECT_EQ(address({"eu/west"}, "lab"), "refused");
}

// The trailer holds the size modulo 2^32, so this is how an object of over 4 GB looks.
TEST(GzippedObject, RefusesAStreamThatIsLongerThanItsTrailerSays) {
  const auto read_start = [](const std::string& stored) {
    const auto read_stored = [&](uint64_t offset, std::span<char> out) -> RemoteResult<size_t> {
      return stored.copy(out.data(), out.size(), offset);
    };
    std::string start(3, ' ');
    const auto count =
        GzippedObject::Open("log", {.size = stored.size()}, read_stored).value()->Read(0, start);
    return count ? start : count.error().message;
  };
  std::string stored = test::Gzip(std::string((1 << 20) + 5, 'a'));
  EXPECT_EQ(read_start(stored), "aaa");
  stored[stored.size() - 2] = 0;
  EXPECT_EQ(read_start(stored), "log is marked as gzipped, but is not one whole gzip stream of under 4 GB.");
}

TEST(ParseTimestamp, TakesFractionsAndZones) {
  EXPECT_EQ(ParseTimestamp("1970-01-02T00:00:00.250Z"), 86400.25);
  EXPECT_EQ(ParseTimestamp("1970-01-02T01:30:00+01:30"), 86400);
  EXPECT_EQ(ParseTimestamp("1970-01-01T23:00:00-0100"), 86400);
  EXPECT_EQ(ParseTimestamp("1970-01-02"), std::nullopt);
  EXPECT_EQ(ParseTimestamp("1970-01-02T00:00:00 or so"), std::nullopt);
  EXPECT_EQ(ParseHttpDate("Fri, 02 Jan 1970 00:00:00 GMT"), 86400);
}

}  // namespace
}  // namespace tensorglass::remote
