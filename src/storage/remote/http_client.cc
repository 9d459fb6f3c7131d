#include "storage/remote/http_client.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <system_error>

#include <fmt/format.h>

#include "base/text.h"
#include "storage/remote/authorities.h"
#include "storage/remote/curl_session.h"
#include "storage/remote/reply_receiver.h"
#include "storage/remote/stopping.h"

namespace tensorglass::remote {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = RemoteError::Kind;

constexpr long kReceiveBuffer = 128 << 10;

// Older versions of libcurl let OpenSSL raise SIGPIPE on a connection that the server has closed.
class SigpipeShield {
 public:
  SigpipeShield() {
    sigemptyset(&pipe_);
    sigaddset(&pipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_, &earlier_);
  }
  SigpipeShield(const SigpipeShield&) = delete;
  SigpipeShield& operator=(const SigpipeShield&) = delete;
  ~SigpipeShield() {
    if (sigismember(&earlier_, SIGPIPE) == 1) return;
    const timespec no_wait{};
    sigtimedwait(&pipe_, nullptr, &no_wait);
    pthread_sigmask(SIG_SETMASK, &earlier_, nullptr);
  }

 private:
  sigset_t pipe_{};
  sigset_t earlier_{};
};

const char* FirstVariable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return nullptr;
}

// The rest of a URL may hold a password or a session's secret.
std::string HostForMessages(std::string_view url) {
  const std::string_view authority = SplitUrl(url).authority;
  return EscapeForTerminal(authority.substr(authority.rfind('@') + 1));
}

// The trainer's child processes must not hold our connections open.
curl_socket_t OpenSocket(void* /*context*/, curlsocktype /*purpose*/, curl_sockaddr* address) {
  return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

class Transfer {
 public:
  Transfer(const HttpRequest& request, CurlSession& session)
      : request_(request), multi_(session.multi), easy_(session.easy) {}
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    curl_multi_remove_handle(multi_, easy_);
    curl_easy_reset(easy_);
    curl_slist_free_all(headers_);
  }

  RemoteResult<HttpReply> Run() {
    SetConnectionOptions();
    SetAuthorities();
    SetRequestOptions();
    curl_multi_add_handle(multi_, easy_);
    const CURLcode code = Drive();
    if (code == CURLE_OK || receiver_.is_full()) return std::move(receiver_).Finish();
    return tl::make_unexpected(Explain(code));
  }

 private:
  template <class T>
  void Set(CURLoption option, T value) {
    curl_easy_setopt(easy_, option, value);
  }

  void SetConnectionOptions() {
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_OPENSOCKETFUNCTION, &OpenSocket);
    Set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    Set(CURLOPT_TCP_KEEPALIVE, 1L);
    Set(CURLOPT_BUFFERSIZE, kReceiveBuffer);
    Set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(request_.connect_timeout.count()));
    Set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    Set(CURLOPT_ERRORBUFFER, detail_.data());
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    // Giving up must not wait for a name server that does not answer.
    Set(CURLOPT_QUICK_EXIT, 1L);
#endif
    if (!request_.uses_proxy) Set(CURLOPT_PROXY, "");
  }

  void SetAuthorities() {
    static const SystemAuthorities kSystem = [] {
      const curl_version_info_data* library = curl_version_info(CURLVERSION_NOW);
      return FindSystemAuthorities({.file = library->cainfo, .folder = library->capath});
    }();
    Set(CURLOPT_PROXY_CAINFO, kSystem.file);
    Set(CURLOPT_PROXY_CAPATH, kSystem.folder);
    const char* bundle = request_.ca_bundle.empty()
                             ? FirstVariable({"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"})
                             : request_.ca_bundle.c_str();
    const char* folder = FirstVariable({"SSL_CERT_DIR"});
    Set(CURLOPT_CAINFO, bundle != nullptr ? bundle : kSystem.file);
    Set(CURLOPT_CAPATH, folder != nullptr ? folder : kSystem.folder);
  }

  void SetRequestOptions() {
    Set(CURLOPT_URL, request_.url.c_str());
    // In a key, `..` is a name like any other.
    Set(CURLOPT_PATH_AS_IS, 1L);
    Set(CURLOPT_USERAGENT, "tensorglass");
    Set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    if (request_.method == "HEAD") Set(CURLOPT_NOBODY, 1L);
    if (request_.method == "PUT" || request_.method == "POST") {
      Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
      Set(CURLOPT_POSTFIELDS, request_.body.empty() ? "" : request_.body.data());
    }
    for (const auto& [name, value] : request_.headers) {
      headers_ = curl_slist_append(headers_, fmt::format("{}: {}", name, value).c_str());
    }
    headers_ = curl_slist_append(headers_, "Expect:");
    Set(CURLOPT_HTTPHEADER, headers_);
    Set(CURLOPT_HEADERFUNCTION, &OnHeader);
    Set(CURLOPT_HEADERDATA, this);
    Set(CURLOPT_WRITEFUNCTION, &OnBody);
    Set(CURLOPT_WRITEDATA, this);
  }

  CURLcode Drive() {
    curl_off_t moved = 0;
    Clock::time_point last_move = Clock::now();
    while (!AreRequestsAbandoned()) {
      int count = 0;
      if (curl_multi_perform(multi_, &count) != CURLM_OK) return CURLE_FAILED_INIT;
      if (const CURLMsg* end = curl_multi_info_read(multi_, &count)) return end->data.result;
      if (const curl_off_t now_moved = BytesMoved(); now_moved != moved) {
        moved = now_moved;
        last_move = Clock::now();
      }
      if (Clock::now() - last_move > request_.silence_timeout) return CURLE_OPERATION_TIMEDOUT;
      curl_multi_poll(multi_, nullptr, 0, static_cast<int>(kStopCheckInterval.count()), nullptr);
    }
    return CURLE_ABORTED_BY_CALLBACK;
  }

  curl_off_t BytesMoved() const {
    curl_off_t sent = 0;
    curl_off_t received = 0;
    curl_easy_getinfo(easy_, CURLINFO_SIZE_UPLOAD_T, &sent);
    curl_easy_getinfo(easy_, CURLINFO_SIZE_DOWNLOAD_T, &received);
    return sent + received;
  }

  static size_t OnHeader(char* data, size_t /*one*/, size_t size, void* self) {
    static_cast<Transfer*>(self)->receiver_.TakeHeader({data, size});
    return size;
  }

  static size_t OnBody(char* data, size_t /*one*/, size_t size, void* self) {
    return static_cast<Transfer*>(self)->receiver_.TakeBody({data, size}) ? size : 0;
  }

  // libcurl's detailed text can quote a proxy's URL with its password, so only that about TLS is shown.
  RemoteError Explain(CURLcode code) const {
    const std::string host = HostForMessages(request_.url);
    switch (code) {
      case CURLE_ABORTED_BY_CALLBACK:
        return {Kind::kOutage, fmt::format("A request to {} was given up, as the program is stopping.", host),
                "Start it again."};
      case CURLE_PEER_FAILED_VERIFICATION:
      case CURLE_SSL_CACERT_BADFILE:
        return {
            Kind::kRefused,
            fmt::format("The certificate of {} could not be verified: {}.", host,
                        EscapeForTerminal(detail_.data())),
            "If a private authority issued it, name that authority's certificate in SSL_CERT_FILE, or for "
            "AWS in AWS_CA_BUNDLE."};
      case CURLE_URL_MALFORMAT:
        return {Kind::kRefused, fmt::format("The address {} is not valid.", host),
                "Write the endpoint as https://HOST or http://HOST:PORT."};
      case CURLE_WRITE_ERROR:
        return {Kind::kRefused,
                fmt::format("{} sent a reply of over {} MB.", host, ReplyReceiver::kLargestBody >> 20),
                "Check that the endpoint is the right one."};
      case CURLE_SSL_CONNECT_ERROR:
        return {Kind::kOutage,
                fmt::format("No TLS connection to {} could be made: {}.", host,
                            EscapeForTerminal(detail_.data())),
                "If that server speaks plain HTTP, start the endpoint with http://."};
      default:
        return {Kind::kOutage, fmt::format("{} did not answer: {}.", host, Cause(code)),
                "Check the network, the endpoint, and any proxy in https_proxy or http_proxy."};
    }
  }

  std::string Cause(CURLcode code) const {
    long number = 0;
    curl_easy_getinfo(easy_, CURLINFO_OS_ERRNO, &number);
    if (code != CURLE_COULDNT_CONNECT || number == 0) return curl_easy_strerror(code);
    return std::generic_category().message(static_cast<int>(number));
  }

  const HttpRequest& request_;
  CURLM* multi_;
  CURL* easy_;
  curl_slist* headers_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  ReplyReceiver receiver_{request_};
};

std::optional<RemoteError> FindFault(const HttpRequest& request) {
  const std::string_view scheme = SplitUrl(request.url).scheme;
  if (scheme != "http" && scheme != "https") {
    return RemoteError{Kind::kRefused,
                       fmt::format("The address of {} starts with neither https:// nor http://.",
                                   HostForMessages(request.url)),
                       "Write the endpoint as https://HOST or http://HOST:PORT."};
  }
  for (const auto& [name, value] : request.headers) {
    if (value.find_first_of("\r\n") != std::string::npos) {
      return RemoteError{Kind::kRefused, fmt::format("The value for the header {} holds a line break.", name),
                         "Remove the line break from the key, token or setting that it is made from."};
    }
  }
  return std::nullopt;
}

}  // namespace

RemoteResult<HttpReply> Send(const HttpRequest& request) {
  if (const auto fault = FindFault(request)) return tl::make_unexpected(*fault);
  const SigpipeShield shield;
  std::unique_ptr<CurlSession> session = TakeCurlSession();
  if (session->multi == nullptr || session->easy == nullptr) {
    return tl::make_unexpected(RemoteError{Kind::kOutage, "libcurl could not start a request.",
                                           "Check the limits on memory and open files."});
  }
  RemoteResult<HttpReply> reply = Transfer(request, *session).Run();
  // After a failure, the next attempt starts with a new connection and a new look-up of the name.
  if (reply) KeepCurlSession(std::move(session));
  return reply;
}

std::string EncodeUrlPart(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    const bool is_plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                          (letter >= '0' && letter <= '9') ||
                          std::string_view("-._~").find(letter) != std::string_view::npos;
    encoded += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return encoded;
}

UrlParts SplitUrl(std::string_view url) {
  UrlParts parts;
  std::string_view rest = TakeUntil(url, '?');
  parts.query = url;
  if (const size_t end = rest.find("://"); end != std::string_view::npos) {
    parts.scheme = rest.substr(0, end);
    rest.remove_prefix(end + 3);
  }
  parts.authority = rest.substr(0, rest.find('/'));
  parts.path = rest.substr(parts.authority.size());
  return parts;
}

}  // namespace tensorglass::remote
