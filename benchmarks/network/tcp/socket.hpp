#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/network/tcp/address.hpp"
#include "core/time.hpp"
#include "os/file_descriptor.hpp"

// A Fault from here says that the peer or the way to it failed.
namespace sb::network {

/// Gives a socket that does not block. A non-empty `interface` is the only one that it uses.
os::FileDescriptor connect_to(const SocketAddress& address, Seconds timeout,
                              const std::string& interface = {});

/// A connection whose peer may be silent for `timeout` at most.
class Stream {
 public:
  Stream(os::FileDescriptor socket, Seconds timeout);

  void send(std::span<const std::byte> data) const;
  /// Waits for at least one byte.
  std::size_t receive(std::span<std::byte> buffer) const;
  /// Makes calls in other threads return, by throwing.
  void shut_down() const;

 private:
  [[noreturn]] void fail() const;

  os::FileDescriptor socket_;
  Seconds timeout_;
};

/// Listens on a free port, and lets in only those who first send its secret.
class Listener {
 public:
  explicit Listener(const std::string& interface);

  int port() const;
  const std::string& secret() const { return secret_; }
  /// Waits for `count` connections. Strangers are dropped and delay nobody.
  std::vector<Stream> accept(std::size_t count, Seconds timeout) const;

 private:
  os::FileDescriptor socket_;
  std::string secret_;
};

}  // namespace sb::network
