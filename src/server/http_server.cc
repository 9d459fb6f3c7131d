#include "server/http_server.h"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>
#include <thread>
#include <tuple>
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "base/machine.h"
#include "base/memory_budget.h"
#include "server/transport/conversation.h"
#include "server/transport/listener.h"

namespace tensorglass {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using asio::ip::tcp;
using boost::system::error_code;
using transport::Clock;

constexpr auto kPauseAfterFailedAccept = 50ms;
constexpr auto kLongestHeartbeat = 15s;

// Half of the descriptors are kept for the logs.
ClientLimits FitToProcess(ClientLimits limits) {
  limits.most_connections = static_cast<unsigned>(
      std::min<uint64_t>(limits.most_connections, transport::RaiseDescriptorLimit() / 2));
  constexpr uint64_t kLeastBufferedBytes = 10 << 20;  // Enough for the largest request.
  limits.most_buffered_bytes =
      std::min(limits.most_buffered_bytes, std::max(MemoryLimit() / 16, kLeastBufferedBytes));
  return limits;
}

// OpenSSL writes without MSG_NOSIGNAL.
void BlockSigpipeInThisThread() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

// Accepts connections, and keeps the clocks that they share.
class HttpServer::Transport {
 public:
  explicit Transport(const ListenOptions& options)
      : stop_timeout_(options.stop_timeout), commons_(FitToProcess(options.limits)) {}

  ~Transport() {
    io_.stop();
    if (io_thread_.joinable()) io_thread_.join();
    commons_.replies.Lift();
    workers_.stop();
    workers_.join();
  }

  Result<void> Listen(const ListenOptions& options) {
    if (!options.tls_certificate.empty()) {
      const std::string& key = options.tls_key.empty() ? options.tls_certificate : options.tls_key;
      auto certificate = transport::CertificateKeeper::Open({options.tls_certificate, key}, commons_.traffic);
      if (!certificate) return Failure(certificate.error());
      commons_.certificate = std::move(*certificate);
    }
    Result<transport::Listener> listener = transport::OpenListener(options);
    if (!listener) return Failure(listener.error());
    listener_ = std::move(*listener);
    const Descriptor original = std::move(listener_.socket);
    acceptor_.assign(listener_.is_v6 ? tcp::v6() : tcp::v4(), fcntl(original.get(), F_DUPFD_CLOEXEC, 0));
    return {};
  }

  const transport::Listener& listener() const { return listener_; }
  const transport::Commons& commons() const { return commons_; }

  void Start(Handler handler) {
    commons_.handler = std::move(handler);
    Accept();
    io_thread_ = std::thread([this] {
      BlockSigpipeInThisThread();
      const auto keeps_running = asio::make_work_guard(io_);
      io_.run();
    });
  }

  void Drain() {
    const auto deadline = Clock::now() + stop_timeout_;
    std::promise<void> closing;
    const std::future<void> closed = closing.get_future();
    asio::post(io_, [this, closing = std::move(closing)]() mutable {
      commons_.is_stopping = true;
      error_code ignored;
      std::ignore = acceptor_.close(ignored);
      commons_.roster.DropUnused();
      commons_.pacer.BeatAll();  // Which wakes the streams.
      closing.set_value();
    });
    closed.wait();
    while (commons_.traffic.connections > 0 && Clock::now() < deadline) std::this_thread::sleep_for(2ms);
  }

  void NotifyChange() {
    if (commons_.traffic.streams == 0 || is_change_posted_.exchange(true)) return;
    asio::post(io_, [this] {
      is_change_posted_ = false;
      commons_.pacer.NoteChange();
      if (!is_pacing_) Pace();
    });
  }

 private:
  void At(asio::steady_timer& timer, Clock::time_point time, void (Transport::*step)()) {
    timer.expires_at(time);
    timer.async_wait([this, step](const error_code& error) {
      if (!error) (this->*step)();
    });
  }

  void Accept() {
    if (commons_.is_stopping) return;
    acceptor_.async_accept([this](const error_code& error, tcp::socket socket) {
      if (error) {
        if (error.value() == EMFILE || error.value() == ENFILE)
          commons_.roster.MakeRoom(DropReason::kNoDescriptors);
        At(accept_timer_, Clock::now() + kPauseAfterFailedAccept, &Transport::Accept);
        return;
      }
      // An exception ends the connection and nothing else.
      asio::co_spawn(io_, transport::Converse(commons_, workers_, std::move(socket)), asio::detached);
      if (!std::exchange(is_sweeping_, true)) SweepLater();
      Accept();
    });
  }

  void SweepLater() {
    At(sweep_timer_, Clock::now() + commons_.roster.pause_between_sweeps(), &Transport::Sweep);
  }

  // Only while there are connections, so that an unused server never wakes.
  void Sweep() {
    commons_.roster.Sweep(commons_.replies.IsSpent());
    if (const Clock::time_point now = Clock::now(); now >= next_beat_) {
      next_beat_ = now + std::min<Clock::duration>(commons_.roster.timeout() / 2, kLongestHeartbeat);
      commons_.pacer.BeatAll();
    }
    is_sweeping_ = !commons_.roster.empty();
    if (is_sweeping_) SweepLater();
  }

  void Pace() {
    const std::optional<Clock::time_point> next = commons_.pacer.Advance(Clock::now());
    is_pacing_ = next.has_value();
    if (next) At(pace_timer_, *next, &Transport::Pace);
  }

  const std::chrono::duration<double> stop_timeout_;
  transport::Listener listener_;
  std::atomic<bool> is_change_posted_ = false;
  // Suspended connections are destroyed with `io_`, so what they refer to comes before it.
  transport::Commons commons_;
  asio::io_context io_{1};
  asio::thread_pool workers_{std::max<size_t>(4, AvailableCores())};
  tcp::acceptor acceptor_{io_};
  std::thread io_thread_;

  // For the transport's thread alone.
  asio::steady_timer accept_timer_{io_};
  asio::steady_timer sweep_timer_{io_};
  asio::steady_timer pace_timer_{io_};
  bool is_sweeping_ = false;
  bool is_pacing_ = false;
  Clock::time_point next_beat_;
};

Result<std::unique_ptr<HttpServer>> HttpServer::Listen(const ListenOptions& options) {
  auto transport = std::make_unique<Transport>(options);
  if (const Result<void> listening = transport->Listen(options); !listening)
    return Failure(listening.error());
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(transport)));
}

HttpServer::HttpServer(std::unique_ptr<Transport> transport) : transport_(std::move(transport)) {}
HttpServer::~HttpServer() = default;

std::string HttpServer::address() const { return transport_->listener().address; }
uint16_t HttpServer::port() const { return transport_->listener().port; }
bool HttpServer::is_loopback() const { return transport_->listener().is_loopback; }
std::string_view HttpServer::scheme() const { return transport_->commons().certificate ? "https" : "http"; }
const Traffic& HttpServer::traffic() const { return transport_->commons().traffic; }
void HttpServer::Start(Handler handler) { transport_->Start(std::move(handler)); }
void HttpServer::Drain() { transport_->Drain(); }
void HttpServer::NotifyChange() { transport_->NotifyChange(); }

}  // namespace tensorglass
