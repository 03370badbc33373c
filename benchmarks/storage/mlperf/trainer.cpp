#include "benchmarks/storage/mlperf/trainer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <sstream>

#include "benchmarks/rest.hpp"
#include "benchmarks/storage/mlperf/loader.hpp"
#include "benchmarks/storage/mlperf/sample_formats.hpp"

namespace sb::mlperf {
namespace {

/// For each accelerator of the group, when its batches from `step` on were ready: at least the first of them.
std::vector<std::vector<Seconds>> exchange_ready_times(Context& context, std::deque<Loader>& loaders,
                                                       std::size_t step) {
  std::string payload;
  for (Loader& loader : loaders) {
    for (const Seconds time : loader.ready_from(step)) {
      payload += fmt::format("{:.6f} ", time.count());
    }
    payload += ';';
  }
  std::vector<std::vector<Seconds>> all;
  for (const auto& [rank, text] : context.gather(payload)) {
    std::istringstream stream(text);
    while (stream.peek() != EOF) {
      all.emplace_back();
      for (double time = 0; stream >> time;) {
        all.back().emplace_back(time);
      }
      stream.clear();
      stream.ignore();
    }
  }
  return all;
}

}  // namespace

Trainer::Trainer(Context& context, const Recipe& recipe, std::int64_t files)
    : context_(context),
      recipe_(recipe),
      dataset_(context, recipe, files),
      own_accelerators_(accelerators_of_a_rank(context)),
      all_accelerators_(own_accelerators_ * context.position().group_size),
      steps_(recipe.steps_per_epoch(files, all_accelerators_)),
      inspect_([&context](std::span<char> bytes) { context.before_check(bytes.data(), bytes.size()); }) {}

Epoch Trainer::train(std::int64_t number) {
  std::vector<std::vector<std::string>> shares;
  std::vector<std::string> to_evict;
  for (std::int64_t own = 0; own < own_accelerators_; ++own) {
    shares.push_back(
        dataset_.share(number, context_.position().group_rank * own_accelerators_ + own, all_accelerators_));
    if (number == 1 || context_.arguments().flag("drop_cache")) {
      to_evict.insert(to_evict.end(), shares.back().begin(), shares.back().end());
    }
  }
  // This also lets all ranks start at once.
  dataset_.evict_all(to_evict);
  Epoch epoch = run_steps(std::move(shares));
  if (recipe_.has_checkpoint_after(number) && context_.position().group_rank == 0) {
    epoch.checkpoint = write_checkpoint(number);
  }
  return epoch;
}

/// A step ends one computation after the last accelerator has its batch. Every rank works that out from the
/// same times, ahead of the clock, so the barrier holds although a message can take longer than a step.
Epoch Trainer::run_steps(std::vector<std::vector<std::string>> shares) {
  const int rank = context_.position().group_rank;
  Epoch epoch{.steps = {.start = unix_time()}};
  epoch.loads.resize(rank == 0 ? all_accelerators_ : 0);
  const Instant start = Clock::now();
  std::deque<Loader> loaders;
  for (std::vector<std::string>& files : shares) {
    loaders.emplace_back(recipe_, std::move(files), steps_, start, inspect_);
  }

  Seconds step_start{0};
  for (std::int64_t step = 0; step < steps_;) {
    const auto ready = exchange_ready_times(context_, loaders, step);
    const std::size_t known = std::ranges::min_element(ready, {}, &std::vector<Seconds>::size)->size();
    for (std::size_t i = 0; i < known; ++i, ++step) {
      Seconds longest_load{0};
      for (std::int64_t accelerator = 0; accelerator < all_accelerators_; ++accelerator) {
        const Seconds load = std::max(Seconds(0), ready[accelerator][i] - step_start);
        longest_load = std::max(longest_load, load);
        totals_.waited += accelerator / own_accelerators_ == rank ? load.count() / own_accelerators_ : 0;
        if (rank == 0) {
          epoch.loads[accelerator].push_back(load.count());
        }
      }
      step_start += longest_load + Seconds(recipe_.computation_time);
      for (Loader& loader : loaders) {
        loader.announce_step(step_start);
      }
    }
    context_.progress();
  }
  rest_until(context_, start + step_start);

  epoch.steps.seconds = step_start.count();
  totals_.seconds += epoch.steps.seconds;
  for (const Loader& loader : loaders) {
    totals_.bytes += loader.bytes_read();
    totals_.samples += steps_ * recipe_.batch_size;
    totals_.held_back += loader.held_back().count() / own_accelerators_;
  }
  return epoch;
}

/// It is timed until flushed, then read back from the storage and removed.
Period Trainer::write_checkpoint(std::int64_t epoch) {
  const Arguments& arguments = context_.arguments();
  const std::filesystem::path folder = arguments.given("checkpoint_folder")
                                           ? arguments.text("checkpoint_folder")
                                           : arguments.text("data_folder") + "/checkpoints";
  const auto path = folder / fmt::format("model-{}-{:.0f}.tfrecord", epoch, unix_time() * 1e6);
  constexpr std::int64_t record_bytes = 64 << 20;

  const double started = unix_time();
  const Instant start = Clock::now();
  NewFile file(path);
  for (std::int64_t done = 0; done < recipe_.model_size; done += record_bytes) {
    write_tfrecord(file, {1, static_cast<std::size_t>(std::min(record_bytes, recipe_.model_size - done)),
                          static_cast<std::uint64_t>(done + epoch)});
    context_.progress();
  }
  file.finish();
  const Seconds time = Clock::now() - start;

  evict(path);
  FileReader reader(recipe_.transfer_size, inspect_);
  reader.open(path);
  for (std::int64_t done = 0; done < recipe_.model_size; done += record_bytes) {
    read_tfrecord(reader);
    context_.progress();
  }
  std::filesystem::remove(path);
  return Period{started, time.count()};
}

}  // namespace sb::mlperf
