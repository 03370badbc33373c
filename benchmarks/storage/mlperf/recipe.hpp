#pragma once

#include <cstdint>
#include <string>

#include "core/arguments.hpp"

namespace sb::mlperf {

enum class Format { Npz, TfRecord };

/// A workload of MLPerf Storage v1.0, with DLIO's names.
struct Recipe {
  std::string model;
  std::string accelerator;
  Format format = Format::TfRecord;
  /// Bytes of a sample.
  double record_length = 0;
  double record_length_stdev = 0;
  std::int64_t num_samples_per_file = 1;
  std::int64_t batch_size = 1;
  double computation_time = 0;
  std::int64_t read_threads = 4;
  std::int64_t computation_threads = 1;
  std::int64_t prefetch_size = 2;
  std::int64_t transfer_size = 256 << 10;
  std::int64_t epochs = 5;
  /// Percent.
  double au_floor = 90;
  /// Bytes of a checkpoint; 0 means none.
  std::int64_t model_size = 0;
  std::int64_t checkpoint_after_epoch = 5;
  std::int64_t epochs_between_checkpoints = 2;

  const char* extension() const { return format == Format::Npz ? "npz" : "tfrecord"; }
  std::int64_t steps_per_epoch(std::int64_t files, std::int64_t accelerators) const;
  /// The least that the rules allow: 500 steps, and five times the hosts' memory.
  std::int64_t minimum_files(std::int64_t accelerators, std::int64_t hosts,
                             std::int64_t host_memory_gib) const;
  /// `epoch` counts from 1.
  bool has_checkpoint_after(std::int64_t epoch) const;
  /// How many batches a loader may hold or work on beyond those taken.
  std::int64_t batches_ahead() const;
};

/// The model's recipe with the user's changes. Throws InputError.
Recipe recipe_of(const Arguments& arguments);

}  // namespace sb::mlperf
