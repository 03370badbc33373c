#include "benchmarks/parameters.hpp"
#include "benchmarks/storage/mlperf/recipe.hpp"
#include "core/error.hpp"

namespace sb {
namespace {

void check_recipe(const Arguments& arguments) {
  mlperf::recipe_of(arguments);
  if (arguments.text("action") != "size" && !arguments.given("data_folder")) {
    throw InputError("the parameter 'data_folder' is required");
  }
  if (arguments.real("duration") > 0) {
    throw InputError("'duration' does not apply: 'epochs' and 'num_files_train' set how long it trains");
  }
}

Parameter number(const char* name, double maximum, const char* help, ValueType type = ValueType::Integer,
                 double minimum = 1) {
  return {.name = name, .type = type, .help = help, .minimum = minimum, .maximum = maximum};
}

Metric of_the_job(const char* name, const char* unit, Better better, const char* help) {
  return {name, unit, better, "training storage", help, Reporting::Once};
}

}  // namespace

Descriptor describe_mlperf_storage() {
  using enum ValueType;
  using enum Better;
  constexpr std::int64_t largest_sample = 1 << 29;
  return {
      .name = "mlperf-storage",
      .summary =
          "Whether storage keeps emulated accelerators busy, by the workloads and formulas of MLPerf Storage "
          "v1.0. Never an official result. An unset number is the workload's.",
      .scope = Scope::Group,
      .parameters =
          {
              {.name = "model",
               .fallback = "unet3d",
               .help = "The workload.",
               .choices = {"unet3d", "resnet50", "cosmoflow"}},
              {.name = "accelerator",
               .fallback = "h100",
               .help = "Sets the time of a step.",
               .choices = {"a100", "h100"}},
              number("num_accelerators", 1024,
                     "Emulated by each rank, of which a host has one by default; unset means 1."),
              {.name = "action",
               .fallback = "train",
               .help = "How far to go: size the dataset, also generate what is missing of it, or also train.",
               .choices = {"size", "generate", "train"}},
              {.name = "data_folder",
               .type = Line,
               .help = "Holds the dataset, in train/. Shared, or each host's own."},
              {.name = "checkpoint_folder",
               .type = Line,
               .help = "Unset means checkpoints/ in the data folder."},
              {.name = "results_dir",
               .type = Line,
               .help = "On the first host; unset means results/<model>_<accelerator> in the data folder."},
              number("num_files_train", 100'000'000, "Unset means the least that the rules allow."),
              number("num_subfolders_train", 1'000'000, "Folders to spread new files over.", Integer, 0),
              number("host_memory", buffer_size_limit * 64,
                     "For sizing the dataset; unset means the largest host's.", Bytes),
              flag("drop_cache",
                   "Drop the dataset from the page cache before every epoch, not just the first."),
              {.name = "au_floor",
               .type = Real,
               .help = "Utilisation in percent below which the storage is faulty; 0 only measures.",
               .minimum = 0},
              number("epochs", 10'000, "Passes over the dataset."),
              number("read_threads", 256, "For each accelerator."),
              number("computation_threads", 256, "TFRecord batches that may be under way."),
              number("prefetch_size", 1024, "Batches read ahead."),
              number("transfer_size", 1 << 28, "Of one read.", Bytes, 4096),
              number("batch_size", 1'000'000, "Samples in a step."),
              {.name = "computation_time",
               .type = Real,
               .help = "Seconds of a step.",
               .minimum = 0,
               .maximum = 60},
              number("record_length", largest_sample, "Mean size of a sample; the spread scales with it.",
                     Bytes, 1024),
              number("num_samples_per_file", 1'000'000, "For the TFRecord workloads."),
              number("model_size", buffer_size_limit, "Of a checkpoint; 0 writes none.", Bytes, 0),
              number("checkpoint_after_epoch", 10'000, "When the first checkpoint is written."),
              number("epochs_between_checkpoints", 10'000, "When the later ones are."),
          },
      .metrics =
          {
              of_the_job("train_au_mean_percentage", "%", Higher,
                         "Accelerator utilisation, the mean of the epochs."),
              of_the_job("train_throughput_mean_samples_per_second", "samples/s", Higher,
                         "Of all accelerators."),
              of_the_job("train_io_mean_MB_per_second", "MiB/s", Higher,
                         "The throughput times record_length."),
              of_the_job("train_{figure}_stdev_{unit}", "", Neither,
                         "The spread of those three over the epochs."),
              of_the_job("checkpoint_bw", "MiB/s", Higher, "Writing and flushing a checkpoint."),
              of_the_job("potential_caching", "", Neither,
                         "1 if some host's share of the data fits in its memory."),
              of_the_job("num_files_train", "", Neither, "Files in the dataset."),
              of_the_job("min_files_train", "", Neither, "The least that the rules allow."),
              of_the_job("dataset_size_GB", "GiB", Neither, "Size of the dataset."),
              {"read_bw", "MiB/s", Neither, "training storage",
               "What this rank read; the slowest rank sets the pace of all."},
              {"wait_percentage", "%", Neither, "training storage",
               "Share of the time that this rank's accelerators waited for their own data."},
          },
      .check = check_recipe,
  };
}

}  // namespace sb
