#include "benchmarks/gemm/gemm_case.hpp"

#include "benchmarks/gemm/gemm.hpp"
#include "gpu/measure.hpp"

namespace sb {
namespace {

void choose_fastest(gpu::Device& device, Gemm& gemm, const ExactProduct& data, const Sampling& sampling) {
  std::pair<Seconds, std::size_t> fastest{Seconds::max(), 0};
  for (std::size_t guess = 0; guess < gemm.guesses(); ++guess) {
    gemm.choose(guess);
    fastest = std::min(
        fastest,
        {gpu::measure(device, {}, sampling, [&] { gemm.enqueue(data); }).estimate.per_iteration, guess});
  }
  gemm.choose(fastest.second);
  data.poison_output();
}

}  // namespace

std::optional<Measurement> measure_gemm(gpu::Device& device, const GemmCase& job) {
  constexpr int guesses_to_tune = 8;
  Gemm gemm(device, job.product, job.autotune ? guesses_to_tune : 1);
  const ExactProduct data(device, job.product);
  if (job.autotune) {
    choose_fastest(device, gemm, data, *job.autotune);
  }
  const Measurement measurement =
      gpu::measure(device, data.workload(), job.sampling, [&] { gemm.enqueue(data); });
  return data.verify(job.name) ? std::optional(measurement) : std::nullopt;
}

}  // namespace sb
