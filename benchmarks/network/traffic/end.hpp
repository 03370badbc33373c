#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "benchmarks/network/traffic/meter.hpp"
#include "core/error.hpp"

namespace sb::network {

/// What arrived is not what was sent.
class WrongData : public Fault {
 public:
  using Fault::Fault;
};

/// The client starts each exchange.
enum class Role { Server, Client };

/// One side of a transfer between two ranks. Each method may throw; Fault says that the link failed.
class End {
 public:
  virtual ~End() = default;

  /// What the other end needs to reach this one. Never empty.
  virtual std::string greeting() const = 0;
  virtual void connect(const std::string& peer_greeting) = 0;
  /// Exactly one end of a transfer feeds its meter.
  virtual bool measures() const = 0;
  /// Moves traffic until `stop`, also after the meter is done, so that the other transfers keep their load.
  virtual void run(Meter& meter, std::stop_token stop) = 0;
  /// Called once both ends have left `run`. Throws WrongData.
  virtual void check() {}
};

/// What an end must know of its place.
struct Seat {
  Role role = Role::Server;
  /// The transfer is the way back of a pair that runs in both directions.
  bool reversed = false;
};

/// One kind of traffic at one message size.
struct Traffic {
  std::int64_t message_bytes = 0;
  Sampling sampling;
  bool bidirectional = false;
  /// Its bandwidths go to `Engine::report_slow_parts`.
  bool compared = false;
  std::function<std::unique_ptr<End>(const Seat&)> make_end;
};

}  // namespace sb::network
