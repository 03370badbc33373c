#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "benchmarks/storage/mlperf/data_file.hpp"
#include "benchmarks/storage/mlperf/recipe.hpp"

namespace sb::mlperf {

/// One accelerator's readers for one epoch. They check every sample, and run only as far ahead of the steps
/// as a framework's queue lets them. Times count from the start of the epoch.
class Loader {
 public:
  Loader(const Recipe& recipe, std::vector<std::string> files, std::int64_t steps, Instant start,
         const std::function<void(std::span<char>)>& inspect);

  /// Says when the next step starts, which may be in the future. The first starts at 0.
  void announce_step(Seconds start);
  /// Waits for batch `first`, and gives when it and all ready ones right behind it were ready. Throws what a
  /// reader did.
  std::vector<Seconds> ready_from(std::size_t first);

  // For when all batches are ready.
  std::int64_t bytes_read() const { return bytes_read_; }
  /// How long a reader, on average, could have read had it been told sooner when a step starts.
  Seconds held_back() const { return held_back_ / recipe_.read_threads; }

 private:
  struct Batch {
    std::int64_t samples = 0;
    Seconds ready_at{0};
  };
  struct Step {
    Seconds start{0};
    Seconds announced_at{0};
  };
  using Lock = std::unique_lock<std::mutex>;

  Seconds now() const { return Clock::now() - start_; }
  bool is_ready(std::size_t batch) const { return batches_[batch].samples == recipe_.batch_size; }
  bool wait_for_room(Lock& lock, std::size_t batch, const std::stop_token& stop);
  void read_samples(FileReader& reader, const std::stop_token& stop);

  const Recipe& recipe_;
  std::vector<std::string> files_;
  Instant start_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Step> steps_{1};
  std::vector<Batch> batches_;
  std::size_t next_file_ = 0;
  std::int64_t next_sample_ = 0;
  std::int64_t bytes_read_ = 0;
  Seconds held_back_{0};
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace sb::mlperf
