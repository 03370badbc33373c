#pragma once

#include <span>

#include "worker/context.hpp"

namespace sb {

struct Runner {
  Descriptor (*describe)();
  void (*run)(Context& context);
};

/// Runs the job's benchmark `run_count` times. Whatever it throws becomes a problem and an outcome.
Done run_job(const Job& job, std::span<const Runner> runners, Uplink& uplink, Workplace& workplace);

}  // namespace sb
