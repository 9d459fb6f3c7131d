#include "server/transport/conversation.h"

#include <algorithm>
#include <array>
#include <exception>
#include <stdexcept>
#include <tuple>

#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/format.h>

#include "base/thread_time.h"
#include "server/transport/connection.h"
#include "server/transport/wire.h"

namespace tensorglass::transport {
namespace {

namespace asio = boost::asio;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using State = Connection::State;

// After so many bytes without a wait, a fast client lets the others have the thread.
constexpr size_t kBytesInTurn = 1 << 20;
constexpr std::string_view kHealthRoute = "/healthz";
constexpr std::string_view kLastChunk = "0\r\n\r\n";

Response Overloaded(std::string explanation) {
  return {kTextType, std::move(explanation), 503, {{"Retry-After", "5"}}};
}

// The path is not repeated, since it may hold a token.
Response PointToHttps(const Request& request) {
  const std::string example = request.host.empty() ? "" : fmt::format(", as in https://{}/", request.host);
  return {kTextType,
          fmt::format("This port speaks HTTPS. Start the address with https://{}\n", example),
          400,
          {{"X-Content-Type-Options", "nosniff"}}};
}

bool AsksForHealth(const Request& request) {
  return request.path.ends_with(kHealthRoute) && (request.method == "GET" || request.method == "HEAD");
}

// Not by co_spawn, whose way back leads through the pool's queue: a finished reply would wait behind every
// other request, and for ever behind those that wait for its memory.
awaitable<void> RunOn(asio::thread_pool& pool, const std::function<void()>& work) {
  const auto start = [&pool, &work](auto resume) {
    asio::post(pool, [&work, resume = std::move(resume)]() mutable {
      work();
      asio::post(std::move(resume));
    });
  };
  return asio::async_initiate<decltype(use_awaitable), void()>(start, use_awaitable);
}

// Keeps what a stream has to send next, and interrupts its wait for the socket when there is some.
class Outbox : public EventPacer::Stream {
 public:
  Outbox(EventPacer& pacer, tcp::socket& socket, Response& response)
      : Stream(pacer), socket_(socket), response_(response) {}

  bool Tell() override {
    if (!text_.empty()) return true;  // Its news merge into one later event.
    const std::optional<std::string> event = response_.next_event();
    if (event) Put("data: " + *event + "\n\n");
    return event.has_value();
  }

  void Beat() override {
    if (text_.empty()) Put(":\n\n");
  }

  const std::string& text() const { return text_; }
  void MarkSent() { text_.clear(); }

 private:
  void Put(std::string text) {
    text_ = std::move(text);
    boost::system::error_code ignored;
    std::ignore = socket_.cancel(ignored);
  }

  tcp::socket& socket_;
  Response& response_;
  std::string text_;
};

class Conversation {
 public:
  Conversation(Commons& commons, asio::thread_pool& workers, tcp::socket socket)
      : commons_(commons),
        workers_(workers),
        socket_(std::move(socket)),
        connection_(socket_.native_handle(), commons.roster.timeout()),
        seat_(commons.roster, socket_.native_handle()) {}

  ~Conversation() {
    if (const std::optional<DropReason> fault = connection_.fault(); fault && !seat_.is_dropped())
      commons_.traffic.CountDrop(*fault);
  }

  awaitable<void> Run() {
    for (bool goes_on = co_await Greet(); goes_on;) {
      std::optional<WireRequest> wire = co_await ReadRequest();
      if (!wire) co_return;
      goes_on = co_await Answer(*wire);
      wire.reset();
      if (goes_on) goes_on = co_await AwaitNextRequest();
    }
  }

 private:
  // Waits for whatever the step lacked. Returns false if the connection has ended.
  awaitable<bool> Settle(Connection::Step step) {
    if (step.state == State::kEnded) co_return false;
    if (step.state == State::kReady) {
      seat_.NoteProgress(step.bytes);
      bytes_in_turn_ += step.bytes;
      if (bytes_in_turn_ < kBytesInTurn) co_return true;
      co_await asio::post(socket_.get_executor(), use_awaitable);
    } else {
      const auto wanted = step.state == State::kWantsInput ? tcp::socket::wait_read : tcp::socket::wait_write;
      boost::system::error_code ignored;  // The next step meets the same error.
      co_await socket_.async_wait(wanted, asio::redirect_error(use_awaitable, ignored));
    }
    bytes_in_turn_ = 0;
    co_return !seat_.is_dropped();
  }

  // Into `input_`, by way of the stack, so that a waiting connection holds no buffer.
  Connection::Step ReadSome() {
    std::array<char, 16 << 10> buffer;
    const Connection::Step step = connection_.Read(buffer);
    input_.append(buffer.data(), step.bytes);
    return step;
  }

  // Returns the number of bytes that came, which is 0 if the connection has ended.
  awaitable<size_t> Receive() {
    while (true) {
      const Connection::Step step = ReadSome();
      const bool is_open = co_await Settle(step);
      if (!is_open || step.bytes > 0) co_return is_open ? step.bytes : 0;
    }
  }

  awaitable<void> Send(std::string_view first, std::string_view second = {}, std::string_view third = {}) {
    std::array<std::string_view, 3> pieces;
    pieces[0] = first;
    pieces[1] = second;
    pieces[2] = third;
    seat_.Enter(Phase::kSending);
    while (!std::ranges::all_of(pieces, &std::string_view::empty)) {
      const Connection::Step step = connection_.Write(pieces);
      commons_.traffic.bytes_sent += step.bytes;
      size_t sent = step.bytes;
      for (std::string_view& piece : pieces) {
        const size_t of_piece = std::min(sent, piece.size());
        piece.remove_prefix(of_piece);
        sent -= of_piece;
      }
      const bool is_open = co_await Settle(step);
      if (!is_open) throw std::runtime_error("the client has gone");
    }
    seat_.Enter(Phase::kServer);
  }

  awaitable<void> SendPart(std::string_view part, Framing framing) {
    if (part.empty()) co_return;  // An empty chunk would end the body.
    const bool is_chunk = framing == Framing::kChunks;
    const std::string size = is_chunk ? fmt::format("{:x}\r\n", part.size()) : "";
    const std::string_view ending = is_chunk ? "\r\n" : "";
    co_await Send(size, part, ending);
  }

  // The first byte tells TLS from plain HTTP, so that the wrong one can be answered.
  awaitable<bool> Greet() {
    char first = 0;
    for (Connection::Step step; step.bytes == 0;) {
      step = connection_.Peek(first);
      const bool is_open = co_await Settle(step);
      if (!is_open) co_return false;
    }
    if (first != kTlsHandshakeByte) co_return true;
    if (commons_.certificate) {
      connection_.BeginTls(commons_.certificate->context().get());
      co_return true;
    }
    Response refusal{kTextType, "This port speaks plain HTTP. Start the address with http://\n", 400};
    co_await Refuse(refusal);
    co_return false;
  }

  awaitable<bool> AwaitNextRequest() {
    seat_.HoldRequest(0);
    if (input_.empty()) {
      input_.shrink_to_fit();
      seat_.Enter(Phase::kIdle);
      const size_t bytes = co_await Receive();
      if (bytes == 0) co_return false;
    }
    seat_.Enter(Phase::kHeader);
    co_return true;
  }

  // Empty if the connection has ended.
  awaitable<std::optional<WireRequest>> ReadRequest() {
    RequestParser parser;
    bool is_in_body = false;
    for (uint64_t received = input_.size();;) {
      std::optional<Response> refusal = parser.Consume(input_);
      if (!refusal) refusal = MakeRoomFor(parser, received);
      if (refusal) {
        co_await Refuse(*refusal);
        co_return std::nullopt;
      }
      if (parser.is_done()) co_return parser.Take();
      if (parser.has_header() && !std::exchange(is_in_body, true)) {
        if (parser.awaits_continue()) co_await Send("HTTP/1.1 100 Continue\r\n\r\n");
        seat_.Enter(Phase::kBody);
      }
      const size_t bytes = co_await Receive();
      if (bytes == 0) co_return std::nullopt;
      received += bytes;
    }
  }

  // Returns a refusal if there is none. The parser reserves a body's whole length at once.
  std::optional<Response> MakeRoomFor(const RequestParser& parser, uint64_t received) {
    if (seat_.HoldRequest(std::max(received, parser.has_header() ? parser.declared_body_bytes() : 0)))
      return std::nullopt;
    commons_.traffic.CountDrop(DropReason::kBufferLimit);
    return Overloaded("The server is receiving too many large requests. Try again shortly.");
  }

  awaitable<void> Refuse(Response& refusal) {
    commons_.traffic.CountRequest({}, refusal.status, 0);
    const std::string head = FormatHead(refusal, Framing::kLength, false);
    co_await Send(head, refusal.body);
    // Closing with input unread would reset the connection, and the client would lose the reply.
    connection_.EndWriting();
    seat_.Enter(Phase::kClosing);
    for (size_t bytes = 1; bytes > 0; input_.clear()) bytes = co_await Receive();
  }

  // What needs no handler, and so is answered even when all of them are busy.
  std::optional<Response> AnswerAtOnce(const Request& request) {
    if (AsksForHealth(request))
      return Response{kTextType, "ok\n", 200, {{"Cache-Control", "no-store"}}, {}, {}, {}, kHealthRoute};
    if (commons_.certificate && !connection_.is_tls()) return PointToHttps(request);
    if (!seat_.is_surplus()) return std::nullopt;
    commons_.traffic.CountDrop(DropReason::kConnectionLimit);
    return Overloaded(
        fmt::format("The server has its {} connections already. Try again shortly, or raise "
                    "--max-connections and the limit on open files (ulimit -n).",
                    commons_.traffic.most_connections.load()));
  }

  // Returns whether the connection can carry another request.
  awaitable<bool> Answer(WireRequest& wire) {
    const Clock::time_point began = Clock::now();
    Request& request = wire.request;
    request.is_tls = connection_.is_tls();
    seat_.Enter(Phase::kServer);

    Response response;
    ReplyBudget::Hold hold;
    if (std::optional<Response> ready = AnswerAtOnce(request)) {
      response = std::move(*ready);
    } else {
      const std::function<void()> handle = [&] {
        response = commons_.handler(request);
        hold = commons_.replies.Count(BodyOf(response));
      };
      co_await OnWorker(handle);
    }
    const std::chrono::duration<double> latency = Clock::now() - began;
    commons_.traffic.CountRequest(response.route, response.status, latency.count());

    Framing framing = Framing::kLength;
    if (response.append_more || response.next_event)
      framing = wire.takes_chunks ? Framing::kChunks : Framing::kClose;
    const bool keep_alive =
        wire.keep_alive && framing != Framing::kClose && !seat_.is_surplus() && !commons_.is_stopping;
    const bool has_body = request.method != "HEAD";
    const std::string head = FormatHead(response, framing, keep_alive);
    const std::string_view whole_body = has_body && framing == Framing::kLength ? BodyOf(response) : "";
    co_await Send(head, whole_body);
    hold.reset();

    if (has_body && response.append_more) co_await SendParts(response, framing);
    if (has_body && response.next_event) co_await SendEvents(response, framing);
    if (has_body && framing == Framing::kChunks) co_await Send(kLastChunk);
    if (keep_alive && !commons_.is_stopping) co_return true;
    connection_.EndWriting();
    co_return false;
  }

  awaitable<void> SendParts(Response& response, Framing framing) {
    bool more = true;
    ReplyBudget::Hold hold;
    const std::function<void()> produce = [&] {
      more = response.append_more(response.body);
      hold = commons_.replies.Count(response.body);
    };
    while (more) {
      co_await OnWorker(produce);
      co_await SendPart(response.body, framing);
      hold.reset();
      response.body.clear();
    }
  }

  // Until the server stops. It reads as well, to learn at once when the client leaves.
  awaitable<void> SendEvents(Response& response, Framing framing) {
    Outbox outbox(commons_.pacer, socket_, response);
    outbox.Tell();
    while (!commons_.is_stopping) {
      if (!outbox.text().empty()) {
        co_await SendPart(outbox.text(), framing);
        outbox.MarkSent();
        continue;
      }
      const bool is_open = co_await Settle(ReadSome());
      if (!is_open) throw std::runtime_error("the client has gone");
      input_.clear();
    }
  }

  awaitable<void> OnWorker(const std::function<void()>& work) {
    std::exception_ptr failure;
    const std::function<void()> timed = [&] {
      commons_.replies.WaitForRoom();
      const std::chrono::nanoseconds before = ThreadTime();
      try {
        work();
      } catch (...) {
        failure = std::current_exception();
      }
      commons_.pacer.EndHandler(ThreadTime() - before);
    };
    commons_.pacer.BeginHandler();
    co_await RunOn(workers_, timed);
    if (failure) std::rethrow_exception(failure);
  }

  Commons& commons_;
  asio::thread_pool& workers_;
  tcp::socket socket_;
  Connection connection_;
  Seat seat_;
  std::string input_;
  size_t bytes_in_turn_ = 0;
};

}  // namespace

awaitable<void> Converse(Commons& commons, asio::thread_pool& workers, tcp::socket socket) {
  Conversation conversation(commons, workers, std::move(socket));
  co_await conversation.Run();
}

}  // namespace tensorglass::transport
