#include "benchmarks/storage/mlperf/run_files.hpp"

#include <fmt/chrono.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>

#include <cmath>

#include "benchmarks/storage/mlperf/results.hpp"
#include "core/json.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace sb::mlperf {
namespace {

namespace fs = std::filesystem;
using Ordered = nlohmann::ordered_json;

void write_json(const fs::path& path, const Ordered& json) {
  os::replace_file(path, dump(json, 4) + '\n');
}

std::string timestamp(double unix_seconds) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:06}", fmt::localtime(static_cast<std::time_t>(unix_seconds)),
                     static_cast<int>(std::fmod(unix_seconds, 1) * 1e6));
}

double end_of(const Epoch& epoch) {
  const Period last = epoch.checkpoint.value_or(epoch.steps);
  return last.start + last.seconds;
}

Ordered json_of(const Period& period) {
  return {{"start", timestamp(period.start)},
          {"end", timestamp(period.start + period.seconds)},
          {"duration", fmt::format("{:.2f}", period.seconds)}};
}

std::vector<std::string> lines_of(const fs::path& path) {
  return split(os::read_attribute(path).value_or(""), '\n');
}

/// Of lines such as `name: value`; the last of a name counts.
Ordered table_of(const fs::path& path) {
  Ordered table = Ordered::object();
  for (const std::string_view line : lines_of(path)) {
    if (const std::size_t colon = line.find(':'); colon != std::string::npos) {
      table[std::string(trim(line.substr(0, colon)))] = trim(line.substr(colon + 1));
    }
  }
  return table;
}

struct System {
  std::string kernel;
  std::string processor;
};

System this_system() {
  utsname names{};
  uname(&names);
  return {fmt::format("{} {}", std::data(names.sysname), std::data(names.release)), std::data(names.machine)};
}

Ordered summary_of(const RunRecord& run) {
  const std::vector<double> utilisations = run.utilisations();
  const std::vector<double> throughputs = run.throughputs();
  const double mib_a_sample = run.recipe.record_length / 0x1p20;
  Ordered summary = {
      {"notes", run.notes},
      {"start", timestamp(run.epochs.front().steps.start)},
      {"end", timestamp(end_of(run.epochs.back()))},
      {"num_accelerators", run.accelerators.size()},
      {"num_hosts", run.hosts().size()},
      {"hostname", run.accelerators.front().name},
      {"metric",
       {{"train_au_percentage", utilisations},
        {"train_au_mean_percentage", mean(utilisations)},
        {"train_au_meet_expectation", mean(utilisations) >= run.recipe.au_floor ? "success" : "fail"},
        {"train_au_stdev_percentage", population_deviation(utilisations)},
        {"train_throughput_samples_per_second", throughputs},
        {"train_throughput_mean_samples_per_second", mean(throughputs)},
        {"train_throughput_stdev_samples_per_second", population_deviation(throughputs)},
        {"train_io_mean_MB_per_second", mean(throughputs) * mib_a_sample},
        {"train_io_stdev_MB_per_second", population_deviation(throughputs) * mib_a_sample}}},
      {"num_files_train", run.files},
      {"num_files_eval", 0},
      {"num_samples_per_file", run.recipe.num_samples_per_file},
      {"epochs", run.epochs.size()},
      {"data_size_per_host_GB", run.bytes_read_by(run.accelerators.front()) / 0x1p30},
      {"host_processor_name", this_system().processor},
      {"host_cpuinfo", table_of("/proc/cpuinfo")},
      {"host_meminfo", table_of("/proc/meminfo")}};
  for (const Host& host : run.hosts()) {
    summary["host_cpu_count"].push_back(host.cpu_count);
    summary["host_memory_GB"].push_back(host.memory_bytes / 0x1p30);
    summary["potential_caching"].push_back(run.could_be_cached(host) ? 1 : 0);
  }
  return summary;
}

Ordered epoch_stats_of(const RunRecord& run) {
  Ordered stats;
  for (int number = 1; const Epoch& epoch : run.epochs) {
    Ordered& entry = stats[std::to_string(number++)];
    entry = json_of({epoch.steps.start, end_of(epoch) - epoch.steps.start});
    entry["block1"] = json_of(epoch.steps);
    if (epoch.checkpoint) {
      entry["ckpt1"] = json_of(*epoch.checkpoint);
    }
  }
  return stats;
}

Ordered output_of(const RunRecord& run, std::size_t accelerator) {
  const Host& host = run.accelerators[accelerator];
  Ordered output = {{"hostname", host.name},
                    {"host_memory_GB", host.memory_bytes / 0x1p30},
                    {"host_cpu_count", host.cpu_count},
                    {"host_processor_name", this_system().processor},
                    {"host_cpuinfo", {{"model name", host.cpu_model}}},
                    {"host_meminfo", {{"MemTotal", fmt::format("{} kB", host.memory_bytes / 1024)}}},
                    {"potential_caching", run.could_be_cached(host) ? 1 : 0}};
  for (int number = 1; const Epoch& epoch : run.epochs) {
    std::vector<double> steps = epoch.loads[accelerator];
    for (double& step : steps) {
      step += run.recipe.computation_time;
    }
    Ordered& entry = output[std::to_string(number++)];
    entry["load"]["block1"] = epoch.loads[accelerator];
    entry["proc"]["block1"] = steps;
    entry["compute"]["block1"] = std::vector(steps.size(), run.recipe.computation_time);
    entry["throughput"]["block1"] = run.throughput(epoch);
    entry["au"]["block1"] = run.utilisation(epoch, accelerator);
  }
  return output;
}

/// In DLIO's sections.
Ordered settings_of(const RunRecord& run, const fs::path& data_folder) {
  const Recipe& recipe = run.recipe;
  return {{"dataset",
           {{"data_folder", data_folder.string()},
            {"format", recipe.extension()},
            {"num_files_train", run.files},
            {"num_samples_per_file", recipe.num_samples_per_file},
            {"record_length", recipe.record_length},
            {"record_length_stdev", recipe.record_length_stdev}}},
          {"reader",
           {{"batch_size", recipe.batch_size},
            {"read_threads", recipe.read_threads},
            {"computation_threads", recipe.computation_threads},
            {"prefetch_size", recipe.prefetch_size},
            {"transfer_size", recipe.transfer_size}}},
          {"train", {{"epochs", recipe.epochs}, {"computation_time", recipe.computation_time}}},
          {"checkpoint",
           {{"model_size", recipe.model_size},
            {"checkpoint_after_epoch", recipe.checkpoint_after_epoch},
            {"epochs_between_checkpoints", recipe.epochs_between_checkpoints}}},
          {"metric", {{"au", recipe.au_floor / 100}}}};
}

void write_configs(const fs::path& folder, const RunRecord& run, const fs::path& data_folder) {
  std::string config = fmt::format("workload:\n  model: {}\n", run.recipe.model);
  std::string overrides = fmt::format("- workload={}_{}\n", run.recipe.model, run.recipe.accelerator);
  const Ordered settings = settings_of(run, data_folder);
  for (const auto& section : settings.items()) {
    config += fmt::format("  {}:\n", section.key());
    for (const auto& setting : section.value().items()) {
      config += fmt::format("    {}: {}\n", setting.key(), dump(setting.value()));
      overrides +=
          fmt::format("- ++workload.{}.{}={}\n", section.key(), setting.key(), dump(setting.value()));
    }
  }
  os::replace_file(folder / "config.yaml", config);
  os::replace_file(folder / "overrides.yaml", overrides);
}

std::string log_of(const RunRecord& run) {
  std::string log = join(run.notes, "\n") + '\n';
  const std::vector<double> utilisations = run.utilisations();
  const std::vector<double> throughputs = run.throughputs();
  for (std::size_t index = 0; index < run.epochs.size(); ++index) {
    const Epoch& epoch = run.epochs[index];
    log += fmt::format("{} Epoch {}: {} steps in {:.2f} s, utilisation {:.2f}%, {:.2f} samples/s\n",
                       timestamp(epoch.steps.start), index + 1, epoch.loads.front().size(),
                       epoch.steps.seconds, utilisations[index], throughputs[index]);
    if (epoch.checkpoint) {
      log += fmt::format("{} Checkpoint in {:.2f} s\n", timestamp(epoch.checkpoint->start),
                         epoch.checkpoint->seconds);
    }
  }
  return log;
}

/// The type and source of the mount that holds `folder`.
Ordered storage_under(const fs::path& folder) {
  Ordered storage = {{"total_storage_capacity_TB", fs::space(folder).capacity / 1e12}};
  struct stat status{};
  stat(folder.c_str(), &status);
  const std::string device = fmt::format(" {}:{} ", major(status.st_dev), minor(status.st_dev));
  for (const std::string& mount : lines_of("/proc/self/mountinfo")) {
    if (mount.find(device) != std::string::npos) {
      const std::vector<std::string> fields = split(mount.substr(mount.find(" - ") + 3), ' ');
      storage["type"] = fields.at(0);
      storage["source"] = fields.at(1);
    }
  }
  return storage;
}

Ordered system_of(const RunRecord& run, const fs::path& data_folder) {
  const Host& first = run.accelerators.front();
  return {{"host_node",
           {{"node_count", run.hosts().size()},
            {"OS_version", this_system().kernel},
            {"memory_capacity_gigabytes", first.memory_bytes / 0x1p30},
            {"cpu_core_count", first.cpu_count},
            {"cpu_model", first.cpu_model}}},
          {"storage_system", storage_under(data_folder)}};
}

}  // namespace

fs::path write_run(const fs::path& tree, const RunRecord& run, const fs::path& data_folder) {
  fs::path folder;
  for (int number = 1; folder.empty() || !fs::create_directory(folder); ++number) {
    folder = tree / fmt::format("run-{}", number);
  }
  for (std::size_t accelerator = 0; accelerator < run.accelerators.size(); ++accelerator) {
    write_json(folder / fmt::format("{}_output.json", accelerator), output_of(run, accelerator));
  }
  write_json(folder / "per_epoch_stats.json", epoch_stats_of(run));
  write_configs(folder / "configs", run, data_folder);
  os::replace_file(folder / "dlio.log", log_of(run));
  // Last, because it makes the folder a run.
  write_json(folder / "summary.json", summary_of(run));
  write_json(tree / "systems/system.json", system_of(run, data_folder));
  return folder;
}

}  // namespace sb::mlperf
