#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "bench/axes.hpp"
#include "bench/clock_lock.hpp"
#include "bench/rows.hpp"
#include "benchmarks/catalogue.hpp"
#include "cli/commands.hpp"
#include "config/entry.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "diagnose/diagnosis.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/signals.hpp"
#include "run/execute.hpp"

namespace sb::cli {
namespace {

struct BenchOptions {
  std::string name;
  std::vector<std::string> axes;
  std::string devices = "all";
  bool cold = false;
  bool batch = false;
  bool cpu_only = false;
  std::optional<std::string> max_noise;
  std::optional<std::string> min_time;
  std::optional<std::string> timeout;
  int lock_clocks = 0;
  std::optional<std::string> markdown;
  std::optional<std::string> csv;
  std::optional<std::string> json;
};

/// The axes given as such, with the timing methods as one more.
std::vector<Axis> axes_of(const BenchOptions& options, const Descriptor& benchmark) {
  std::vector<Axis> axes;
  axes.reserve(options.axes.size() + 1);
  for (const std::string& text : options.axes) {
    axes.push_back(parse_axis(benchmark, text));
  }
  Axis timing{"timing"};
  for (const auto& [wanted, method] :
       {std::pair{options.cold, "cold"}, {options.batch, "batch"}, {options.cpu_only, "cpu"}}) {
    if (wanted) {
      timing.values.emplace_back(method);
    }
  }
  if (!timing.values.empty()) {
    axes.push_back(timing);
  }
  return axes;
}

Assignments device_choice(const std::string& devices) {
  if (devices == "all") {
    return {};
  }
  const auto indexes = located({"--devices"}, "GPUs", [&] { return parse_index_list(devices); });
  return {{"CUDA_VISIBLE_DEVICES", fmt::format("{}", fmt::join(indexes, ","))}};
}

Sweep plan_sweep(const BenchOptions& options) {
  Sweep sweep{.benchmark = &benchmark_named(options.name), .plan = {.hosts = {os::hostname()}}};
  std::vector<Axis> axes = axes_of(options, *sweep.benchmark);
  std::ranges::transform(axes, std::back_inserter(sweep.axes), &Axis::name);
  for (const auto& [parameter, value] : {std::pair{"target_error", options.max_noise},
                                         {"min_time", options.min_time},
                                         {"time_cap", options.timeout}}) {
    if (value) {
      axes.push_back({parameter, {*value}});
    }
  }
  const Assignments env = device_choice(options.devices);
  for (GivenArguments& point : points_of(*sweep.benchmark, axes)) {
    Step& step = sweep.plan.steps.emplace_back(
        Step{.entry = options.name, .name = options.name, .arguments = std::move(point)});
    take_defaults(*sweep.benchmark, step);
    step.env = env;
  }
  return sweep;
}

bool is_standard_output(const std::optional<std::string>& file) {
  return file == "stdout" || file == "-";
}

/// Standard output comes first, so that a file that cannot be written does not cost the results.
void write_tables(const BenchOptions& options, const Sweep& sweep) {
  const std::array tables = {std::pair{options.markdown, &sweep_markdown}, std::pair{options.csv, &sweep_csv},
                             std::pair{options.json, &sweep_json}};
  std::string printed;
  for (const auto& [file, text_of] : tables) {
    printed += is_standard_output(file) ? text_of(sweep) : "";
  }
  print(printed.empty() ? sweep_markdown(sweep) : printed);
  for (const auto& [file, text_of] : tables) {
    if (file && !is_standard_output(file)) {
      os::replace_file(*file, text_of(sweep));
    }
  }
}

int bench(const BenchOptions& options) {
  Sweep sweep = plan_sweep(options);
  os::catch_stop_signals();
  std::optional<ClockLock> lock;
  if (options.lock_clocks < 0) {
    throw InputError("--lock-clocks cannot be negative");
  }
  if (options.lock_clocks > 0) {
    Variables environment = resolve_launch({.step = sweep.plan.steps.front()}, os::environment()).settings;
    environment.merge(os::environment());
    lock.emplace(options.lock_clocks, environment);
  }
  NodeRecord node;
  execute(sweep.plan, *connect_local(), [&](const Envelope& envelope) {
    if (const auto* result = std::get_if<Result>(&envelope.message);
        result != nullptr && result->task.purpose == Purpose::Planned) {
      sweep.results.push_back(*result);
      add_new(node.problems, result->problems);
    } else if (result == nullptr) {
      add_to_record(node, envelope.message);
    }
  });
  lock.reset();

  sweep.hardware = node.hardware.value_or(Hardware{});
  std::ranges::sort(sweep.results, {}, &Result::task);
  Secrets secrets;
  std::ranges::for_each(sweep.plan.steps, [&](const Step& step) { secrets.note(step); });
  sweep.plan = secrets.masked(sweep.plan);
  write_tables(options, sweep);
  return os::stop_signal() != 0 ? could_not_tell : static_cast<int>(verdict_from(node.problems));
}

}  // namespace

void add_bench(Command root) {
  const auto options = std::make_shared<BenchOptions>();
  Command command = root.subcommand("bench", "Explore one benchmark here, over ranges of its parameters");
  command.option("benchmark", options->name, "As 'sb benchmark list' names it").required();
  command
      .option("-a,--axis", options->axes,
              "A parameter and its values: size=64M, size=[1M,4M], size[pow2]=[20:30]")
      .value_name("AXIS");
  command.option("-d,--devices", options->devices, "The GPUs to use, such as 0,2-3").value_name("LIST");
  command.flag("--cold", options->cold, "Time each call alone, after an L2 flush, from a blocked stream");
  command.flag("--batch", options->batch, "Time calls back to back; the default");
  command.flag("--cpu-only", options->cpu_only, "Time on the host's clock");
  command.option("--max-noise", options->max_noise, "Sample until the median is known this closely")
      .value_name("PERCENT");
  command.option("--min-time", options->min_time, "Sample each figure for at least this long")
      .value_name("SECONDS");
  command.option("--timeout", options->timeout, "Sample each figure for at most this long")
      .value_name("SECONDS");
  command.option("--lock-clocks", options->lock_clocks, "Hold the SM clock here meanwhile; needs root")
      .value_name("MHZ");
  command.option("--md", options->markdown, "Write a Markdown table; by default to stdout")
      .value_name("FILE");
  command.option("--csv", options->csv, "Write a CSV table to a file, or to stdout").value_name("FILE");
  command.option("--json", options->json, "Write JSON with all samples to a file, or to stdout")
      .value_name("FILE");
  command.on_run([options] { return bench(*options); });
}

}  // namespace sb::cli
