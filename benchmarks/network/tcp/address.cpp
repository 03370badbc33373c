#include "benchmarks/network/tcp/address.hpp"

#include <fmt/core.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <map>
#include <memory>
#include <sstream>

#include "core/error.hpp"
#include "os/file_descriptor.hpp"

namespace sb::network {
namespace {

SocketAddress copy_of(const sockaddr& address) {
  SocketAddress copy;
  copy.length = address.sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
  std::memcpy(&copy.storage, &address, copy.length);
  return copy;
}

std::span<unsigned char> bits_of(SocketAddress& address) {
  if (address.storage.ss_family == AF_INET) {
    return {reinterpret_cast<unsigned char*>(&reinterpret_cast<sockaddr_in&>(address.storage).sin_addr), 4};
  }
  return reinterpret_cast<sockaddr_in6&>(address.storage).sin6_addr.s6_addr;
}

std::string subnet_of(SocketAddress address, SocketAddress mask) {
  int prefix = 0;
  for (std::size_t i = 0; i < bits_of(address).size(); ++i) {
    bits_of(address)[i] &= bits_of(mask)[i];
    prefix += std::popcount(bits_of(mask)[i]);
  }
  return fmt::format("{}/{}", address.host(), prefix);
}

bool is_loopback(const std::string& address) {
  return address.starts_with("127.") || address == "::1";
}

}  // namespace

std::string SocketAddress::host() const {
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(get(), length, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  return text.data();
}

int SocketAddress::port() const {
  return ntohs(storage.ss_family == AF_INET ? reinterpret_cast<const sockaddr_in&>(storage).sin_port
                                            : reinterpret_cast<const sockaddr_in6&>(storage).sin6_port);
}

std::vector<SocketAddress> resolve(const std::string& host, int port) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first)) {
    throw Fault(fmt::format("its name does not resolve ({})", gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
  std::vector<SocketAddress> addresses;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    addresses.push_back(copy_of(*entry->ai_addr));
  }
  return addresses;
}

std::vector<LocalAddress> local_addresses(const std::string& interface) {
  ifaddrs* first = nullptr;
  os::checked(getifaddrs(&first), "cannot list the network interfaces");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
  std::vector<LocalAddress> addresses;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    const int family = entry->ifa_addr != nullptr ? entry->ifa_addr->sa_family : AF_UNSPEC;
    if ((family != AF_INET && family != AF_INET6) || (entry->ifa_flags & IFF_UP) == 0 ||
        (!interface.empty() && interface != entry->ifa_name)) {
      continue;
    }
    const SocketAddress address = copy_of(*entry->ifa_addr);
    if (const std::string host = address.host();
        !host.starts_with("fe80:") && !host.starts_with("169.254.")) {
      addresses.push_back({host, subnet_of(address, copy_of(*entry->ifa_netmask))});
    }
  }
  return addresses;
}

std::string to_text(std::span<const LocalAddress> addresses) {
  std::string text;
  for (const LocalAddress& each : addresses) {
    text += fmt::format(" {} {}", each.address, each.subnet);
  }
  return text;
}

std::vector<LocalAddress> addresses_from(const std::string& text) {
  std::istringstream words(text);
  std::vector<LocalAddress> addresses;
  for (LocalAddress each; words >> each.address >> each.subnet;) {
    addresses.push_back(each);
  }
  return addresses;
}

std::vector<LocalAddress> offered_addresses(std::vector<LocalAddress> own, const std::string& name) {
  if (std::ranges::count(own, false, [](const LocalAddress& each) { return is_loopback(each.address); }) >
      0) {
    std::erase_if(own, [](const LocalAddress& each) { return is_loopback(each.address); });
  }
  std::vector<SocketAddress> meant;
  try {
    meant = own.size() > 1 ? resolve(name, 0) : meant;
  } catch (const Fault&) {
    return own;
  }
  std::vector<LocalAddress> named;
  std::ranges::copy_if(own, std::back_inserter(named), [&](const LocalAddress& each) {
    return std::ranges::count(meant, each.address, &SocketAddress::host) > 0;
  });
  return named.empty() ? own : named;
}

std::vector<std::string> addresses_to_try(std::span<const LocalAddress> peer,
                                          std::span<const LocalAddress> own) {
  enum Kind { Neighbour, Routed, AlsoOurs };
  std::map<Kind, std::vector<std::string>> by_kind;
  for (const LocalAddress& each : peer) {
    const bool ours = std::ranges::count(own, each.address, &LocalAddress::address) > 0;
    const Kind kind = std::ranges::count(own, each.subnet, &LocalAddress::subnet) > 0 ? Neighbour : Routed;
    by_kind[ours ? AlsoOurs : kind].push_back(each.address);
  }
  return by_kind.empty() ? std::vector<std::string>{} : by_kind.begin()->second;
}

}  // namespace sb::network
