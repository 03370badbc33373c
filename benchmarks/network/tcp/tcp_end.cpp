#include "benchmarks/network/tcp/tcp_end.hpp"

#include <fmt/core.h>

#include <future>
#include <optional>
#include <sstream>

#include "benchmarks/network/tcp/socket.hpp"
#include "benchmarks/network/traffic/payload.hpp"

namespace sb::network {
namespace {

class TcpEnd final : public End {
 public:
  TcpEnd(Context& context, const TcpSettings& settings, Role role, std::size_t message_bytes)
      : context_(context), settings_(settings), payload_(message_bytes) {
    if (settings.offered.empty()) {
      throw Unavailable("no interface of that name is up and has an address");
    }
    if (role == Role::Server) {
      listener_.emplace(settings.interface);
    }
  }

  std::string greeting() const override {
    return listener_
               ? fmt::format("{} {} {}", listener_->port(), listener_->secret(), to_text(settings_.offered))
               : "client";
  }

  void connect(const std::string& peer_greeting) override {
    if (listener_) {
      return;
    }
    std::istringstream words(peer_greeting);
    int port = 0;
    std::string secret;
    std::string offered;
    std::getline(words >> port >> secret, offered);
    std::vector<std::string> candidates = addresses_to_try(addresses_from(offered), settings_.own);
    while (streams_.size() < settings_.streams) {
      try {
        const SocketAddress address = resolve(candidates.front(), port).front();
        streams_.emplace_back(connect_to(address, settings_.timeout, settings_.interface), settings_.timeout);
      } catch (const Fault&) {
        candidates.erase(candidates.begin());
        if (candidates.empty() || !streams_.empty()) {
          throw;
        }
        continue;
      }
      streams_.back().send(std::as_bytes(std::span(secret)));
    }
  }

  bool measures() const override { return listener_.has_value() != settings_.ping_pong; }

  void run(Meter& meter, std::stop_token stop) override {
    if (listener_) {
      streams_ = listener_->accept(settings_.streams, settings_.timeout);
    }
    const std::stop_callback on_stop(stop, [&] { shut_down(); });
    std::vector<std::future<void>> pumps;
    pumps.reserve(streams_.size());
    for (const Stream& stream : streams_) {
      pumps.push_back(std::async(std::launch::async, [&] { pump(stream, meter); }));
    }
    for (std::future<void>& each : pumps) {
      each.get();
    }
  }

 private:
  /// Ends when the connection does. Whether that is a failure, only the end with the meter can tell.
  void pump(const Stream& stream, Meter& meter) {
    try {
      exchange(stream, meter);
    } catch (const WrongData&) {
      shut_down();
      throw;
    } catch (const Fault&) {
      if (!shut_down() && measures() && !meter.done()) {
        throw;
      }
    }
  }

  [[noreturn]] void exchange(const Stream& stream, Meter& meter) const {
    std::vector<std::byte> buffer(payload_.message_bytes());
    for (std::int64_t index = 0;; ++index) {
      if (!listener_) {
        stream.send(payload_.message(index));
      }
      if (listener_ || settings_.ping_pong) {
        receive(stream, buffer, index, meter);
      }
      if (listener_ && settings_.ping_pong) {
        stream.send(buffer);
      }
    }
  }

  void receive(const Stream& stream, std::span<std::byte> message, std::int64_t index, Meter& meter) const {
    for (std::size_t offset = 0; offset < message.size();) {
      const std::span<std::byte> part = message.subspan(offset, stream.receive(message.subspan(offset)));
      context_.before_check(part.data(), part.size());
      payload_.verify(part, index, offset);
      offset += part.size();
      if (measures()) {
        meter.add(std::ssize(part));
      }
    }
  }

  /// Says whether it had been done before.
  bool shut_down() {
    const bool was_down = down_.exchange(true);
    for (const Stream& stream : streams_) {
      stream.shut_down();
    }
    return was_down;
  }

  Context& context_;
  const TcpSettings& settings_;
  Payload payload_;
  /// Only the server has one.
  std::optional<Listener> listener_;
  std::vector<Stream> streams_;
  std::atomic<bool> down_ = false;
};

}  // namespace

std::unique_ptr<End> make_tcp_end(Context& context, const TcpSettings& settings, Role role,
                                  std::size_t message_bytes) {
  return std::make_unique<TcpEnd>(context, settings, role, message_bytes);
}

}  // namespace sb::network
