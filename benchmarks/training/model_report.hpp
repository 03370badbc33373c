#pragma once

#include <span>

#include "benchmarks/training/rounds.hpp"
#include "worker/context.hpp"

// From the steps of one precision and action to its metrics and findings.
namespace sb::training {

struct ModelRun {
  /// What its metrics start with, such as `fp16_train`.
  std::string name;
  bool training = true;
  Company company = Company::Alone;
  Measurement measurement;
  /// With those of the warm-up.
  std::vector<StepReport> steps;
  Findings findings;
  std::uint64_t basis = 0;
};

/// Reports what is wrong with it; true if nothing is. Every rank of its group must call it.
bool verify(Context& context, const ModelRun& run);
void report_figures(Context& context, const ModelRun& run);
/// SuperBench's `deterministic_*` metrics.
void report_determinism(Context& context, const ModelRun& run);

}  // namespace sb::training
