#include "benchmarks/storage/mlperf/loader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/storage/mlperf/sample_formats.hpp"
#include "core/text.hpp"

namespace sb::mlperf {

Loader::Loader(const Recipe& recipe, std::vector<std::string> files, std::int64_t steps, Instant start,
               const std::function<void(std::span<char>)>& inspect)
    : recipe_(recipe), files_(std::move(files)), start_(start), batches_(steps) {
  while (std::ssize(threads_) < recipe.read_threads) {
    threads_.emplace_back([this, inspect](const std::stop_token& stop) {
      try {
        FileReader reader(recipe_.transfer_size, inspect);
        read_samples(reader, stop);
      } catch (...) {
        const Lock lock(mutex_);
        failure_ = failure_ ? failure_ : std::current_exception();
        changed_.notify_all();
      }
    });
  }
}

void Loader::announce_step(Seconds start) {
  const Lock lock(mutex_);
  steps_.push_back({start, now()});
  changed_.notify_all();
}

std::vector<Seconds> Loader::ready_from(std::size_t first) {
  Lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || is_ready(first); });
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  std::vector<Seconds> times;
  for (std::size_t batch = first; batch < batches_.size() && is_ready(batch); ++batch) {
    times.push_back(batches_[batch].ready_at);
  }
  return times;
}

/// There is room for a batch once an earlier one has been taken: it is ready, and its step has started.
bool Loader::wait_for_room(Lock& lock, std::size_t batch, const std::stop_token& stop) {
  if (const std::size_t ahead = recipe_.batches_ahead(); batch >= ahead) {
    const std::size_t earlier = batch - ahead;
    const Seconds idle_since = now();
    if (!changed_.wait(lock, stop, [&] { return earlier < steps_.size() && is_ready(earlier); })) {
      return false;
    }
    const Step step = steps_[earlier];
    held_back_ += std::max(
        Seconds(0), step.announced_at - std::max({idle_since, step.start, batches_[earlier].ready_at}));
    if (step.start > now()) {
      std::condition_variable_any().wait_until(lock, stop, start_ + step.start, [] { return false; });
    }
  }
  return !stop.stop_requested();
}

void Loader::read_samples(FileReader& reader, const std::stop_token& stop) {
  // A PyTorch worker loads a whole batch of files. A tf.data reader stays with its file, a record at a time.
  const bool is_npz = recipe_.format == Format::Npz;
  const std::int64_t samples_a_turn = is_npz ? recipe_.batch_size : 1;
  std::int64_t left_in_file = 0;
  Lock lock(mutex_);
  while (next_sample_ < std::ssize(batches_) * recipe_.batch_size &&
         (left_in_file > 0 || next_file_ < files_.size())) {
    const std::size_t batch = next_sample_ / recipe_.batch_size;
    next_sample_ += samples_a_turn;
    std::size_t file = next_file_;
    next_file_ += left_in_file > 0 ? 0 : samples_a_turn;
    if (!wait_for_room(lock, batch, stop)) {
      return;
    }

    lock.unlock();
    const std::int64_t bytes_before = reader.bytes_read();
    for (std::int64_t sample = 0; sample < samples_a_turn; ++sample, --left_in_file) {
      if (left_in_file == 0) {
        reader.open(files_[file++]);
        left_in_file = recipe_.num_samples_per_file;
      } else if (reader.at_end()) {
        throw Unavailable(fmt::format("{} holds {}, and the workload needs {}", reader.path().string(),
                                      counted(recipe_.num_samples_per_file - left_in_file, "sample"),
                                      recipe_.num_samples_per_file));
      }
      (is_npz ? read_npz : read_tfrecord)(reader);
    }
    lock.lock();

    bytes_read_ += reader.bytes_read() - bytes_before;
    batches_[batch] = {batches_[batch].samples + samples_a_turn, now()};
    if (is_ready(batch)) {
      changed_.notify_all();
    }
  }
}

}  // namespace sb::mlperf
