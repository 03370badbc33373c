#include "benchmarks/storage/mlperf/recipe.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace sb::mlperf {
namespace {

Recipe standard_recipe(const std::string& model, bool h100) {
  const auto microseconds = [&](int on_a100, int on_h100) { return (h100 ? on_h100 : on_a100) / 1e6; };
  if (model == "unet3d") {
    return {.format = Format::Npz,
            .record_length = 146'600'628,
            .record_length_stdev = 68'341'808,
            .batch_size = 7,
            .computation_time = microseconds(636'000, 323'000),
            .model_size = 499'153'191};
  }
  if (model == "resnet50") {
    return {.record_length = 114'660.07,
            .num_samples_per_file = 1251,
            .batch_size = 400,
            .computation_time = microseconds(435'000, 224'000),
            .read_threads = 8,
            .computation_threads = 8};
  }
  return {.record_length = 2'828'486,
          .record_length_stdev = 71'311,
          .computation_time = microseconds(5510, 3500),
          .au_floor = 70};
}

std::int64_t rounded_up(std::int64_t dividend, std::int64_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

}  // namespace

std::int64_t Recipe::steps_per_epoch(std::int64_t files, std::int64_t accelerators) const {
  return num_samples_per_file * files / batch_size / accelerators;
}

std::int64_t Recipe::minimum_files(std::int64_t accelerators, std::int64_t hosts,
                                   std::int64_t host_memory_gib) const {
  const auto beyond_memory = static_cast<std::int64_t>(hosts * host_memory_gib * 5 * 0x1p30 / record_length);
  return std::max(500 * batch_size * accelerators, beyond_memory) / num_samples_per_file;
}

bool Recipe::has_checkpoint_after(std::int64_t epoch) const {
  return model_size > 0 && epoch >= checkpoint_after_epoch &&
         (epoch - checkpoint_after_epoch) % epochs_between_checkpoints == 0;
}

std::int64_t Recipe::batches_ahead() const {
  // PyTorch gives each worker whole batches. In tf.data each stage holds its own: prefetch, map and read.
  return format == Format::Npz ? read_threads * rounded_up(prefetch_size, read_threads)
                               : prefetch_size + computation_threads + rounded_up(read_threads, batch_size);
}

Recipe recipe_of(const Arguments& arguments) {
  Recipe recipe = standard_recipe(arguments.text("model"), arguments.text("accelerator") == "h100");
  recipe.model = arguments.text("model");
  recipe.accelerator = arguments.text("accelerator");
  for (const auto& [name, value] : {std::pair("num_samples_per_file", &recipe.num_samples_per_file),
                                    {"batch_size", &recipe.batch_size},
                                    {"read_threads", &recipe.read_threads},
                                    {"computation_threads", &recipe.computation_threads},
                                    {"prefetch_size", &recipe.prefetch_size},
                                    {"transfer_size", &recipe.transfer_size},
                                    {"epochs", &recipe.epochs},
                                    {"model_size", &recipe.model_size},
                                    {"checkpoint_after_epoch", &recipe.checkpoint_after_epoch},
                                    {"epochs_between_checkpoints", &recipe.epochs_between_checkpoints}}) {
    *value = arguments.optional_integer(name).value_or(*value);
  }
  if (const auto length = arguments.optional_integer("record_length")) {
    recipe.record_length_stdev *= *length / recipe.record_length;
    recipe.record_length = *length;
  }
  if (arguments.given("computation_time")) {
    recipe.computation_time = arguments.real("computation_time");
  }
  if (recipe.format == Format::Npz && recipe.num_samples_per_file != 1) {
    throw InputError("unet3d has one sample in each file");
  }
  return recipe;
}

}  // namespace sb::mlperf
