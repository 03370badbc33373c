#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "benchmarks/storage/mlperf/data_file.hpp"
#include "benchmarks/storage/mlperf/results.hpp"
#include "benchmarks/storage/mlperf/run_files.hpp"
#include "benchmarks/storage/mlperf/trainer.hpp"
#include "core/json.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "os/files.hpp"
#include "os/mapped_memory.hpp"

namespace sb::mlperf {

SB_JSON(Host, name, cpu_model, cpu_count, memory_bytes)
SB_JSON(RankTotals, bytes, samples, seconds, waited, held_back)

namespace {

/// Every rank's value, by rank.
template <class Value>
std::vector<Value> gather_all(Context& context, const Value& own) {
  std::vector<Value> values;
  for (const auto& [rank, payload] : context.gather(dump(Json(own)))) {
    values.push_back(Json::parse(payload).template get<Value>());
  }
  return values;
}

/// `iterations` of `bytes` each in each of some periods, whose plain mean rate is the figure.
Measurement measurement_of(double bytes, std::int64_t iterations, std::span<const double> periods) {
  Sampler sampler({.warm_up_count = 0, .count = iterations * std::ssize(periods)});
  double rate = 0;
  for (const double seconds : periods) {
    sampler.record({iterations, Seconds(seconds)});
    rate += iterations / seconds / periods.size();
  }
  Measurement measurement{{.bytes = bytes}, sampler.estimate()};
  measurement.estimate.per_iteration = Seconds(1 / rate);
  return measurement;
}

class StorageRun {
 public:
  explicit StorageRun(Context& context)
      : context_(context), arguments_(context.arguments()), run_{.recipe = recipe_of(arguments_)} {
    const Host own{context.position().host, context.topology().cpu_model(),
                   std::ssize(context.topology().cores()), os::memory_limit_bytes()};
    for (const Host& host : gather_all(context, own)) {
      run_.accelerators.insert(run_.accelerators.end(), accelerators_of_a_rank(context), host);
    }
    const std::int64_t memory =
        arguments_.optional_integer("host_memory")
            .value_or(std::ranges::max(run_.accelerators, {}, &Host::memory_bytes).memory_bytes);
    minimum_files_ = run_.recipe.minimum_files(std::ssize(run_.accelerators), std::ssize(run_.hosts()),
                                               static_cast<std::int64_t>(std::ceil(memory / 0x1p30)));
    run_.files = arguments_.optional_integer("num_files_train").value_or(minimum_files_);
  }

  void run() {
    if (leads()) {
      context_.report_value("num_files_train", run_.files);
      context_.report_value("min_files_train", minimum_files_);
      context_.report_value("dataset_size_GB", run_.files * run_.recipe.num_samples_per_file *
                                                   run_.recipe.record_length / 0x1p30);
    }
    if (arguments_.text("action") == "size") {
      return;
    }
    if (constexpr std::int64_t file_limit = 100'000'000; run_.files > file_limit) {
      throw InputError(fmt::format("{} files are more than the limit of {}", run_.files, file_limit));
    }
    if (arguments_.text("action") == "generate") {
      const Dataset generated(context_, run_.recipe, run_.files);
      return;
    }
    train();
  }

 private:
  bool leads() const { return context_.position().group_rank == 0; }
  std::int64_t steps() const {
    return run_.recipe.steps_per_epoch(run_.files, std::ssize(run_.accelerators));
  }

  std::filesystem::path results_dir() const {
    return arguments_.given("results_dir") ? arguments_.text("results_dir")
                                           : fmt::format("{}/results/{}_{}", arguments_.text("data_folder"),
                                                         run_.recipe.model, run_.recipe.accelerator);
  }

  void train() {
    if (steps() < 2) {
      throw InputError(fmt::format("{} give {} less than two steps; raise 'num_files_train'",
                                   counted(run_.files, "file"),
                                   counted(run_.accelerators.size(), "accelerator")));
    }
    if (leads()) {
      std::filesystem::create_directories(results_dir());
    }
    Trainer trainer(context_, run_.recipe, run_.files);
    for (std::int64_t number = 1; number <= run_.recipe.epochs; ++number) {
      run_.epochs.push_back(trainer.train(number));
    }
    const RankTotals& own = trainer.totals();
    require_the_workloads_samples(own);
    context_.report_rate("read_bw", measurement_of(own.bytes, 1, {&own.seconds, 1}), own.bytes / 0x1p20);
    context_.report_value("wait_percentage", 100 * own.waited / own.seconds);

    const std::vector<RankTotals> ranks = gather_all(context_, own);
    if (leads()) {
      add_notes();
      report_figures(ranks);
      judge(ranks);
      // The search for a culprit trains on a few of the hosts, which makes no run of this system.
      if (context_.task().id.purpose != Purpose::Search) {
        write_files();
      }
    }
  }

  /// The throughput in bytes is derived from the record length, so the files have to bear that out.
  void require_the_workloads_samples(const RankTotals& own) const {
    const Recipe& recipe = run_.recipe;
    const double samples_an_epoch = own.samples / recipe.epochs;
    const double chance = 5 * recipe.record_length_stdev /
                          std::sqrt(std::max(1.0, samples_an_epoch / recipe.num_samples_per_file));
    const double unused_reads =
        recipe.transfer_size * recipe.read_threads * accelerators_of_a_rank(context_) / samples_an_epoch;
    constexpr double framing = 512;
    const double excess = own.bytes / own.samples - recipe.record_length;
    if (std::abs(excess) > 0.05 * recipe.record_length + chance + (excess > 0 ? framing + unused_reads : 0)) {
      throw Unavailable(fmt::format("the files in {} hold {:.0f} bytes a sample, and the workload has {:.0f}",
                                    arguments_.text("data_folder"), own.bytes / own.samples,
                                    recipe.record_length));
    }
  }

  std::size_t hosts_that_could_cache() const {
    return std::ranges::count_if(run_.hosts(), [&](const Host& host) { return run_.could_be_cached(host); });
  }

  void add_notes() {
    run_.notes = {"Measured by sb. This is not an official MLPerf Storage result."};
    if (run_.files < minimum_files_) {
      run_.notes.push_back(
          fmt::format("The rules ask for {} files, and the dataset has {}.", minimum_files_, run_.files));
    }
    if (const std::size_t hosts = hosts_that_could_cache(); hosts > 0) {
      const bool dropped = arguments_.flag("drop_cache") || run_.recipe.epochs == 1;
      run_.notes.push_back(fmt::format(
          "The data fits in the memory of {}. {}", counted(hosts, "host"),
          dropped
              ? "It was dropped from the page cache before each epoch; other caches could have served it."
              : "The page cache could have served it after the first epoch; 'drop_cache' prevents that."));
    }
  }

  void report_figures(std::span<const RankTotals> ranks) {
    RankTotals all;
    for (const RankTotals& rank : ranks) {
      all.bytes += rank.bytes;
      all.samples += rank.samples;
    }
    std::vector<double> epoch_times;
    std::vector<double> checkpoint_times;
    for (const Epoch& epoch : run_.epochs) {
      epoch_times.push_back(epoch.steps.seconds);
      if (epoch.checkpoint) {
        checkpoint_times.push_back(epoch.checkpoint->seconds);
      }
    }
    const Measurement samples =
        measurement_of(all.bytes / all.samples, std::llround(all.samples / run_.recipe.epochs), epoch_times);
    const double mib_a_sample = run_.recipe.record_length / 0x1p20;
    context_.report_value("train_au_mean_percentage", mean(run_.utilisations()));
    context_.report_value("train_au_stdev_percentage", population_deviation(run_.utilisations()));
    context_.report_rate("train_throughput_mean_samples_per_second", samples, 1);
    context_.report_value("train_throughput_stdev_samples_per_second",
                          population_deviation(run_.throughputs()));
    context_.report_rate("train_io_mean_MB_per_second", samples, mib_a_sample);
    context_.report_value("train_io_stdev_MB_per_second",
                          population_deviation(run_.throughputs()) * mib_a_sample);
    context_.report_value("potential_caching", hosts_that_could_cache() > 0 ? 1 : 0);
    if (const double bytes = run_.recipe.model_size; !checkpoint_times.empty()) {
      context_.report_rate("checkpoint_bw", measurement_of(bytes, 1, checkpoint_times), bytes / 0x1p20);
    }
  }

  void judge(std::span<const RankTotals> ranks) {
    const double floor = arguments_.given("au_floor") ? arguments_.real("au_floor") : run_.recipe.au_floor;
    const double utilisation = mean(run_.utilisations());
    if (utilisation >= floor) {
      return;
    }
    const auto slowest = std::ranges::max_element(ranks, {}, &RankTotals::waited);
    const std::string text = fmt::format(
        "kept {} {:.1f}% busy, below the floor of {}%; {} waited longest for data",
        counted(run_.accelerators.size(), run_.recipe.accelerator + " accelerator"), utilisation, floor,
        run_.accelerators[(slowest - ranks.begin()) * accelerators_of_a_rank(context_)].name);
    const std::string part = "the storage under " + arguments_.text("data_folder");
    // Had the readers never been held back, the time would have been shorter by this share at most.
    if (const double share = slowest->held_back / slowest->seconds; utilisation >= floor * (1 - share)) {
      context_.report_problem(
          {Severity::Unverified,
           fmt::format("{}, but messages between the hosts held its readers back {:.0f}% of the time", text,
                       100 * share),
           "Raise 'prefetch_size', which gives the messages more time.", part});
    } else {
      context_.report_problem({Severity::Fault, text,
                               "Check the storage and that host's path to it, or emulate fewer accelerators.",
                               part});
    }
  }

  void write_files() {
    const std::filesystem::path folder = write_run(results_dir(), run_, arguments_.text("data_folder"));
    context_.report_problem({.text = fmt::format("wrote {}. {}", folder.string(), join(run_.notes, " "))});
    try {
      if (read_runs(results_dir()).size() >= runs_in_a_report) {
        os::replace_file(results_dir() / report_file_name, report_text(results_dir()));
      }
    } catch (const InputError& error) {
      context_.report_problem({.text = fmt::format("wrote no report: {}", error.what())});
    }
  }

  Context& context_;
  const Arguments& arguments_;
  RunRecord run_;
  std::int64_t minimum_files_ = 0;
};

}  // namespace
}  // namespace sb::mlperf

namespace sb {

void run_mlperf_storage(Context& context) {
  try {
    mlperf::StorageRun(context).run();
  } catch (const mlperf::WrongData& error) {
    context.report_problem(
        {Severity::Fault, error.what(),
         "Check the file from another host: if it is right there, this node corrupts data.", "the storage"},
        return_code::bad_result);
  }
}

}  // namespace sb
