#pragma once

#include <memory>
#include <string>
#include <vector>

#include "benchmarks/network/tcp/address.hpp"
#include "benchmarks/network/traffic/end.hpp"
#include "worker/context.hpp"

namespace sb::network {

/// How this rank uses the network.
struct TcpSettings {
  /// Empty leaves the choice to the routing table.
  std::string interface;
  std::vector<LocalAddress> own;
  std::vector<LocalAddress> offered;
  Seconds timeout{0};
  std::size_t streams = 1;
  /// The server answers each message, and an iteration is a round trip.
  bool ping_pong = false;
};

/// The client sends, and whoever receives checks every byte. `context` and `settings` outlive the end.
std::unique_ptr<End> make_tcp_end(Context& context, const TcpSettings& settings, Role role,
                                  std::size_t message_bytes);

}  // namespace sb::network
