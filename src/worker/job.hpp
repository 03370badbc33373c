#pragma once

#include <span>
#include <string_view>

#include "worker/context.hpp"

namespace sb {

struct Runner {
  std::string_view benchmark;
  void (*run)(Context& context);
};

/// Runs the job's benchmark `run_count` times. Whatever it throws becomes a problem and an outcome.
Done run_job(const Job& job, std::span<const Runner> runners, Uplink& uplink, const os::Topology& topology);

}  // namespace sb
