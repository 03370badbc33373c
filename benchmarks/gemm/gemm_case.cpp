#include "benchmarks/gemm/gemm_case.hpp"

#include <algorithm>

#include "benchmarks/gemm/gemm.hpp"
#include "gpu/measure.hpp"

namespace sb {
namespace {

void autotune(gpu::Device& device, Gemm& gemm, const ExactProduct& data, const GemmCase& job) {
  std::vector<Seconds> times;
  for (std::size_t guess = 0; guess < gemm.guesses(); ++guess) {
    gemm.choose(guess);
    times.push_back(
        gpu::measure(device, {}, *job.autotune, [&] { gemm.enqueue(data); }).estimate.per_iteration);
  }
  const Seconds good_enough = std::ranges::min(times) * (1 + job.autotune_margin);
  gemm.choose(std::ranges::find_if(times, [&](Seconds time) { return time <= good_enough; }) - times.begin());
  data.poison_output();
}

}  // namespace

Sampling sampling_for(const Shape& shape) {
  const bool is_heavy = std::min({shape.m, shape.n, shape.k}) >= 128 &&
                        1.0 * shape.m * shape.n * shape.k * shape.batch >= 0x1p32;
  return is_heavy ? gpu::sampling_under_load() : gpu::brief_sampling();
}

std::optional<Measurement> measure_gemm(gpu::Device& device, const GemmCase& job) {
  constexpr int guesses_to_tune = 8;
  Gemm gemm(device, job.product, job.autotune ? guesses_to_tune : 1);
  const ExactProduct data(device, job.product);
  if (gemm.guesses() > 1) {
    autotune(device, gemm, data, job);
  }
  const Measurement measurement =
      gpu::measure(device, data.workload(), job.sampling, [&] { gemm.enqueue(data); });
  return data.verify(job.name) ? std::optional(measurement) : std::nullopt;
}

}  // namespace sb
