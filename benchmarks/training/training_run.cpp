#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/gemm/exact_product.hpp"
#include "benchmarks/training/basis.hpp"
#include "benchmarks/training/model_report.hpp"
#include "benchmarks/training/models.hpp"
#include "benchmarks/training/trainer.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "gpu/measure.hpp"

namespace sb {
namespace training {
namespace {

Sampling sampling_for(const Context& context) {
  // A load just over the power limit is reined in after about 0.6 s, and at first too hard. The clock
  // then swings by 1% for a second at a time.
  Sampling defaults{.sample_time = Seconds(0.05),
                    .warm_up_time = Seconds(0.9),
                    .minimum_time = Seconds(0.8),
                    .time_cap = Seconds(1.7)};
  const Arguments& arguments = context.arguments();
  if (arguments.flag("enable_determinism")) {
    // Those metrics depend on the counts, so these are SuperBench's.
    defaults.warm_up_count = 64;
    defaults.count = 2048;
  }
  Sampling sampling = context.sampling(defaults, "num_warmup", "num_steps");
  if (sampling.count <= 0) {
    sampling.count.reset();
  }
  return sampling;
}

/// The peak is that of the format in which most of the products are.
Workload workload_of(const gpu::Device& device, const Network& network, const Settings& settings) {
  const bool wide = settings.element() == Element::F32;
  const GemmFormat format{.a = settings.precision.fp8_gradients ? Element::E4m3 : settings.element(),
                          .accumulation = wide && settings.tf32 ? Accumulation::Tf32 : Accumulation::F32};
  return {.operations = network.operations(settings.training), .peak = peak_operations(device, format)};
}

/// If one rank cannot start, none does: the others would wait for it for ever.
std::unique_ptr<Trainer> start_together(gpu::Device& device, const Communicator* group,
                                        const Network& network, const Settings& settings) {
  std::unique_ptr<Trainer> trainer;
  std::string cause = "another rank of its group could not start it";
  try {
    trainer = std::make_unique<Trainer>(device, network, settings);
  } catch (const Unavailable& error) {
    cause = error.what();
  }
  const bool started = trainer != nullptr;
  if (!(group != nullptr ? group->all_agree(started) : started)) {
    throw Unavailable(cause);
  }
  if (group != nullptr) {
    trainer->join(*group);
  }
  return trainer;
}

ModelRun run_steps(gpu::Device& device, const Communicator* group, const Network& network,
                   const Settings& settings, std::string name) {
  ModelRun run{std::move(name), settings.training, group != nullptr ? Company::Group : Company::Alone};
  const std::unique_ptr<Trainer> trainer = start_together(device, group, network, settings);
  Rounds rounds(*trainer, run.company);
  run.measurement = gpu::measure_as_timed(device, workload_of(device, network, settings),
                                          sampling_for(device.context()), [&](std::int64_t count) {
                                            Seconds total{0};
                                            for (const StepReport& step : rounds.run(count)) {
                                              total += run.steps.emplace_back(step).slowest;
                                            }
                                            return total;
                                          });
  run.findings = rounds.finish();
  run.basis = fingerprint_basis(device, network, settings);
  return run;
}

bool runs_in(const Network& network, const Precision* precision) {
  return precision != nullptr &&
         (!precision->fp8_gradients || std::ranges::any_of(network.layers, [](const Layer& layer) {
           const auto* linear = std::get_if<Linear>(&layer.operation);
           return linear != nullptr && linear->takes_fp8;
         }));
}

void run_cases(gpu::Device& device, const Communicator* group, const Network& network) {
  Context& context = device.context();
  const Arguments& arguments = context.arguments();
  std::optional<ModelRun> last_training;
  for (const std::string& precision_name : arguments.texts("precision")) {
    const Precision* precision = find_precision(precision_name);
    if (!runs_in(network, precision)) {
      // Configs give several models one list of precisions, from which each takes those that it has.
      context.unsupported(fmt::format("skipped {}: the model has no such precision", precision_name), false);
      continue;
    }
    for (const std::string& action : arguments.texts("model_action")) {
      const Settings settings{.precision = *precision,
                              .training = action == "train",
                              .tf32 = !arguments.flag("force_fp32"),
                              .copies_input = !arguments.flag("exclude_copy_time"),
                              .seed = static_cast<std::uint64_t>(arguments.integer("deterministic_seed"))};
      const std::string name = fmt::format("{}_{}", precision->metric_prefix, action);
      context.try_case(name, true, [&] {
        ModelRun run = run_steps(device, settings.training ? group : nullptr, network, settings, name);
        if (verify(context, run)) {
          report_figures(context, run);
          if (settings.training) {
            last_training = std::move(run);
          }
        }
      });
    }
  }
  if (last_training && arguments.flag("enable_determinism")) {
    report_determinism(context, *last_training);
  }
}

void run_model(Context& context) {
  const Network network = network_of(context.arguments());
  if (context.arguments().flag("no_gpu")) {
    throw Unavailable("sb runs models only on GPUs");
  }
  if (context.position().group_size > 1 && contains(context.arguments().texts("model_action"), "train")) {
    Communicator group(context);
    run_cases(group.device(), &group, network);
  } else {
    gpu::Device device(context);
    run_cases(device, nullptr, network);
  }
}

}  // namespace
}  // namespace training

void run_transformer(Context& context) {
  training::run_model(context);
}

void run_cnn(Context& context) {
  training::run_model(context);
}

void run_lstm(Context& context) {
  training::run_model(context);
}

}  // namespace sb
