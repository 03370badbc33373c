#pragma once

#include <optional>

#include "run/cluster.hpp"

namespace sb::cli {

/// Has a worker read the hardware of a one-host `cluster`. Unset if it does not answer in time.
inline std::optional<Hello> ask(Cluster& cluster, const Probe& probe, Seconds limit) {
  cluster.send({0, probe});
  for (const Instant deadline = Clock::now() + limit; Clock::now() < deadline;) {
    for (const Envelope& envelope : cluster.receive(Seconds(0.05))) {
      if (const auto* hello = std::get_if<Hello>(&envelope.message)) {
        return *hello;
      }
    }
  }
  return std::nullopt;
}

}  // namespace sb::cli
