#include "benchmarks/training/model_report.hpp"

#include <fmt/core.h>

#include <sstream>

#include "core/statistics.hpp"

namespace sb::training {
namespace {

std::span<const StepReport> timed_steps(const ModelRun& run) {
  return std::span(run.steps).last(run.measurement.estimate.quality.iterations);
}

/// The top 48 bits, which a double and JSON hold exactly.
double as_metric(std::uint64_t hash) {
  return hash >> 16;
}

Agreement group_agreement(Context& context, const ModelRun& run) {
  const Replica own{run.basis, run.findings.replica_hash};
  std::vector<Replica> group;
  for (const auto& [rank, text] : context.gather(fmt::format("{} {}", own.basis, own.hash))) {
    Replica& replica = group.emplace_back();
    std::istringstream(text) >> replica.basis >> replica.hash;
  }
  return agreement_of(own, group);
}

/// A part of each timed step, as a measurement of its own.
Measurement part_of_steps(const ModelRun& run, Seconds StepReport::* part) {
  const std::span<const StepReport> steps = timed_steps(run);
  Sampler sampler({.warm_up_count = 0, .count = std::ssize(steps)});
  for (const StepReport& step : steps) {
    sampler.record({1, step.*part});
  }
  return {.estimate = sampler.estimate(), .conditions = run.measurement.conditions};
}

}  // namespace

bool verify(Context& context, const ModelRun& run) {
  const Findings& findings = run.findings;
  const Agreement agreement =
      run.company == Company::Group ? group_agreement(context, run) : Agreement::Agrees;
  if (findings.odd_rounds() > 0) {
    context.wrong_data(fmt::format("{} gave other bits from the same seed in {} of {} rounds", run.name,
                                   findings.odd_rounds(), findings.rounds()));
  } else if (findings.odd_steps > 0) {
    context.wrong_data(fmt::format("{} gave other bits from the same weights in {} of its steps in the group",
                                   run.name, findings.odd_steps));
  } else if (agreement == Agreement::Outvoted) {
    context.wrong_data(run.name + " left it with other weights than the rest of its group");
  } else if (agreement == Agreement::Split) {
    context.wrong_data(
        run.name +
        " left the ranks of its group with different weights, and with no majority to say whose are wrong");
  } else if (findings.overflowed) {
    context.report_problem(
        {Severity::Unverified,
         run.name + " gave losses or gradients that are not finite, which would hide wrong data",
         "Run it in bfloat16, or with a larger batch. If other nodes pass as it is, suspect this one."});
  } else {
    return true;
  }
  return false;
}

void report_figures(Context& context, const ModelRun& run) {
  const auto batch = static_cast<double>(context.arguments().integer("batch_size"));
  if (run.company == Company::Alone || context.position().group_rank == 0) {
    context.report_time(run.name + "_step_time", run.measurement, 1e3);
    context.report_rate(run.name + "_throughput", run.measurement, batch);
  }
  if (run.company == Company::Group) {
    context.report_time(run.name + "_compute_time", part_of_steps(run, &StepReport::passes), 1e3);
    context.report_time(run.name + "_wait_time", part_of_steps(run, &StepReport::rest), 1e3);
  }
  if (!run.training) {
    std::vector<double> milliseconds;
    std::vector<double> rates;
    for (const StepReport& step : timed_steps(run)) {
      milliseconds.push_back(1e3 * step.slowest.count());
      rates.push_back(batch / step.slowest.count());
    }
    context.report_percentiles(run.name + "_step_time", milliseconds);
    context.report_percentiles(run.name + "_throughput", rates);
  }
  context.report_value(run.name + "_fingerprint", as_metric(run.findings.fingerprint()));
  context.report_value(run.name + "_fingerprint_basis", as_metric(run.basis));
}

void report_determinism(Context& context, const ModelRun& run) {
  const Arguments& arguments = context.arguments();
  std::map<std::string, std::vector<double>> samples;
  const auto steps = std::ssize(run.steps);
  for (auto number = steps - std::ssize(timed_steps(run)) + 1; number <= steps; ++number) {
    if (number % arguments.integer("check_frequency") == 0) {
      samples["loss"].push_back(run.steps[number - 1].loss);
      samples["act_mean"].push_back(run.steps[number - 1].first_logits_mean);
      samples["step"].push_back(number);
    }
  }
  const std::string rank = context.task().step.grouping == Grouping::None
                               ? ""
                               : fmt::format("_rank{}", context.position().group_rank);
  for (const auto& [quantity, values] : samples) {
    context.report_value(fmt::format("deterministic_{}{}", quantity, rank), mean(values));
  }
  context.report_value("deterministic_check_count" + rank, samples["step"].size());
  for (const char* name : {"batch_size", "num_steps", "num_warmup", "deterministic_seed", "check_frequency",
                           "seq_len", "hidden_size", "num_classes", "input_size", "num_layers",
                           "num_hidden_layers", "num_attention_heads", "intermediate_size"}) {
    if (find_parameter(arguments.benchmark(), name) != nullptr && arguments.optional_integer(name)) {
      context.report_value(fmt::format("deterministic_config_{}", name), arguments.integer(name));
    }
  }
}

}  // namespace sb::training
