#pragma once

#include <algorithm>

#include "gpu/measure.hpp"

namespace sb {

/// Counts in calls what the parameters give in steps.
inline Sampling library_sampling(const Context& context, bool warm_up_is_in_steps) {
  const Arguments& arguments = context.arguments();
  const std::int64_t calls_per_step =
      arguments.integer("num_in_step") > 0 ? arguments.integer("num_in_step") : 100;
  Sampling sampling = context.sampling(gpu::brief_sampling(), "num_warmup", "num_steps");
  if (sampling.count) {
    sampling.count = std::max<std::int64_t>(*sampling.count, 1) * calls_per_step;
  }
  if (sampling.warm_up_count) {
    sampling.warm_up_count =
        std::max<std::int64_t>(*sampling.warm_up_count, 1) * (warm_up_is_in_steps ? calls_per_step : 1);
  }
  return sampling;
}

}  // namespace sb
