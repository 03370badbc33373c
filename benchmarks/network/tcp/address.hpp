#pragma once

#include <sys/socket.h>

#include <span>
#include <string>
#include <vector>

namespace sb::network {

/// An IPv4 or IPv6 address with a port.
struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t length = sizeof(storage);

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  /// The address alone, in numbers.
  std::string host() const;
  int port() const;
};

/// Throws Fault if the name has no address.
std::vector<SocketAddress> resolve(const std::string& host, int port);

struct LocalAddress {
  std::string address;
  /// The address with its host bits cleared, and the prefix length: 10.1.0.0/16.
  std::string subnet;
};

/// The addresses of `interface`, or of all interfaces that are up if it is empty. Link-local ones are left
/// out.
std::vector<LocalAddress> local_addresses(const std::string& interface);

std::string to_text(std::span<const LocalAddress> addresses);
std::vector<LocalAddress> addresses_from(const std::string& text);

/// Those of a host's addresses that its inventory `name` stands for, or all if it stands for none.
std::vector<LocalAddress> offered_addresses(std::vector<LocalAddress> own, const std::string& name);

/// The peer's addresses that are worth trying: those on one of our subnets, or else those that are not also
/// ours (as a container bridge's is), or else all. There is no falling back from a better kind to a worse,
/// which would hide a dead link.
std::vector<std::string> addresses_to_try(std::span<const LocalAddress> peer,
                                          std::span<const LocalAddress> own);

}  // namespace sb::network
