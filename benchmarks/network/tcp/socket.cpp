#include "benchmarks/network/tcp/socket.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <cmath>
#include <deque>
#include <random>

#include "core/error.hpp"
#include "os/channel.hpp"

namespace sb::network {
namespace {

template <class Value>
void set_option(const os::FileDescriptor& socket, int level, int name, const Value& value) {
  os::checked(setsockopt(socket.get(), level, name, &value, sizeof(value)), "cannot set up a socket");
}

os::FileDescriptor open_socket(int family, const std::string& interface) {
  os::FileDescriptor opened(
      os::checked(socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "cannot open a socket"));
  // Before Linux 5.7 only root may do this. The route to the peer's address on that interface then decides.
  if (!interface.empty() &&
      setsockopt(opened.get(), SOL_SOCKET, SO_BINDTODEVICE, interface.data(), interface.size()) != 0 &&
      errno != EPERM) {
    throw std::system_error(errno, std::generic_category(), "cannot tie a socket to " + interface);
  }
  return opened;
}

bool has_ipv6() {
  return os::FileDescriptor(socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0)).get() >= 0;
}

std::string error_text(int error) {
  return std::generic_category().message(error);
}

/// A connection that has yet to send the whole secret.
struct Caller {
  os::FileDescriptor socket;
  std::string said;
  bool gone = false;

  void listen(std::size_t length) {
    std::string more(length - said.size(), '\0');
    const ssize_t got = recv(socket.get(), more.data(), more.size(), 0);
    said.append(more, 0, std::max<ssize_t>(got, 0));
    gone = got == 0 || (got < 0 && errno != EAGAIN) || said.size() == length;
  }
};

}  // namespace

os::FileDescriptor connect_to(const SocketAddress& address, Seconds timeout, const std::string& interface) {
  os::FileDescriptor socket = open_socket(address.storage.ss_family, interface);
  int error = connect(socket.get(), address.get(), address.length) == 0 ? 0 : errno;
  if (error == EINPROGRESS) {
    pollfd interest{.fd = socket.get(), .events = POLLOUT};
    for (const Instant deadline = Clock::now() + timeout; interest.revents == 0 && Clock::now() < deadline;) {
      os::wait_for_any({&interest, 1}, deadline - Clock::now());
    }
    if (interest.revents == 0) {
      throw Fault(fmt::format("{} did not answer within {} s", address.host(), timeout.count()));
    }
    socklen_t length = sizeof(error);
    os::checked(getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &length), "cannot query a socket");
  }
  if (error != 0) {
    throw Fault(fmt::format("cannot connect to {} ({})", address.host(), error_text(error)));
  }
  return socket;
}

Stream::Stream(os::FileDescriptor socket, Seconds timeout) : socket_(std::move(socket)), timeout_(timeout) {
  const timeval limit{.tv_sec = static_cast<time_t>(timeout.count()),
                      .tv_usec = static_cast<suseconds_t>(std::fmod(timeout.count(), 1) * 1e6)};
  os::checked(fcntl(socket_.get(), F_SETFL, 0), "cannot set up a socket");
  set_option(socket_, SOL_SOCKET, SO_RCVTIMEO, limit);
  set_option(socket_, SOL_SOCKET, SO_SNDTIMEO, limit);
  set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1);
  // Closing drops what is still queued, which would otherwise load the link during the next round.
  set_option(socket_, SOL_SOCKET, SO_LINGER, linger{.l_onoff = 1, .l_linger = 0});
}

void Stream::send(std::span<const std::byte> data) const {
  while (!data.empty()) {
    const ssize_t sent = ::send(socket_.get(), data.data(), data.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      fail();
    }
    data = data.subspan(std::max<ssize_t>(sent, 0));
  }
}

std::size_t Stream::receive(std::span<std::byte> buffer) const {
  while (true) {
    const ssize_t got = recv(socket_.get(), buffer.data(), buffer.size(), 0);
    if (got > 0) {
      return got;
    }
    if (got == 0) {
      throw Fault("the other end closed the connection");
    }
    if (errno != EINTR) {
      fail();
    }
  }
}

void Stream::shut_down() const {
  shutdown(socket_.get(), SHUT_RDWR);
}

void Stream::fail() const {
  throw Fault(errno == EAGAIN ? fmt::format("no data moved for {} s", timeout_.count())
                              : fmt::format("the connection broke ({})", error_text(errno)));
}

Listener::Listener(const std::string& interface) {
  SocketAddress any;
  any.storage.ss_family = has_ipv6() ? AF_INET6 : AF_INET;
  socket_ = open_socket(any.storage.ss_family, interface);
  if (any.storage.ss_family == AF_INET6) {
    set_option(socket_, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  }
  os::checked(bind(socket_.get(), any.get(), any.length), "cannot find a free port");
  os::checked(listen(socket_.get(), SOMAXCONN), "cannot listen");
  std::random_device entropy;
  secret_ = fmt::format("{:08x}{:08x}{:08x}{:08x}", entropy(), entropy(), entropy(), entropy());
}

int Listener::port() const {
  SocketAddress address;
  os::checked(getsockname(socket_.get(), address.get(), &address.length), "cannot query a socket");
  return address.port();
}

std::vector<Stream> Listener::accept(std::size_t count, Seconds timeout) const {
  const std::size_t most_callers = count + 64;
  const Instant deadline = Clock::now() + timeout;
  std::vector<Stream> streams;
  std::deque<Caller> callers;
  while (streams.size() < count) {
    if (Clock::now() > deadline) {
      throw Fault(fmt::format("no connection arrived within {} s", timeout.count()));
    }
    std::vector<pollfd> interests = {{.fd = socket_.get(), .events = POLLIN}};
    for (const Caller& caller : callers) {
      interests.push_back({.fd = caller.socket.get(), .events = POLLIN});
    }
    os::wait_for_any(interests, deadline - Clock::now());
    if (const int number = accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
        number >= 0) {
      callers.push_back({os::FileDescriptor(number)});
    }
    for (Caller& caller : callers) {
      caller.listen(secret_.size());
      if (caller.said == secret_) {
        streams.emplace_back(std::move(caller.socket), timeout);
      }
    }
    std::erase_if(callers, [](const Caller& caller) { return caller.gone; });
    if (callers.size() > most_callers) {
      callers.pop_front();
    }
  }
  return streams;
}

}  // namespace sb::network
