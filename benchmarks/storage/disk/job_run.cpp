#include "benchmarks/storage/disk/job_run.hpp"

#include <fmt/core.h>

#include <random>
#include <unordered_map>

#include "benchmarks/storage/disk/sector_pattern.hpp"
#include "core/random.hpp"

namespace sb::disk {
namespace {

constexpr Seconds default_ramp{0.5};
constexpr Seconds slice{0.05};
constexpr std::int64_t sampled_blocks = 1024;

}  // namespace

JobRun::JobRun(Context& context, const Disk& disk, Job job, Engine engine)
    : context_(context),
      disk_(disk),
      job_(std::move(job)),
      // New each time, so that neither a cache nor the data of an earlier run can answer for the disk.
      generation_(random_word(std::random_device()(), 0)),
      lanes_(job_.threads),
      team_(lanes_.size() + 1) {
  on_each_lane(
      [&](std::size_t lane) {
        lanes_[lane].loop.emplace(make_io_queue(engine, disk_.file.get(), job_.depth), job_, generation_);
      },
      [] {});
}

void JobRun::on_each_lane(const std::function<void(std::size_t)>& work, const std::function<void()>& watch) {
  running_lanes_ = lanes_.size();
  team_.run([&](std::size_t thread) {
    const auto leave = [&] {
      const std::scoped_lock lock(lock_);
      running_lanes_ -= thread < lanes_.size() ? 1 : 0;
      lane_returned_.notify_one();
    };
    try {
      thread < lanes_.size() ? work(thread) : watch();
    } catch (...) {
      phase_ = Phase::Over;
      leave();
      throw;
    }
    leave();
  });
}

bool JobRun::lanes_run_until(Instant time) {
  const std::int64_t before = completed();
  std::unique_lock lock(lock_);
  const bool returned = lane_returned_.wait_until(lock, time, [&] { return running_lanes_ == 0; });
  // A disk that answers nothing has to show as a hang.
  if (completed() > before) {
    context_.progress();
  }
  return !returned;
}

std::int64_t JobRun::completed() const {
  std::int64_t count = 0;
  for (const Lane& lane : lanes_) {
    count += lane.completed.load(std::memory_order_relaxed);
  }
  return count;
}

std::optional<std::int64_t> JobRun::request_count() const {
  return job_.passes ? std::optional(*job_.passes * (disk_.bytes / job_.block_bytes())) : std::nullopt;
}

std::optional<Estimate> JobRun::sample() {
  Sampling sampling =
      context_.sampling({.minimum_time = Seconds(1), .time_cap = Seconds(3), .warm_up_count = 0});
  sampling.count = request_count();
  if (job_.runtime || sampling.count) {
    sampling.duration = job_.runtime;
  }
  const Instant ramp_end = Clock::now() + job_.ramp.value_or(default_ramp);
  while (Clock::now() < ramp_end && lanes_run_until(std::min<Instant>(ramp_end, Clock::now() + slice))) {
  }
  Phase ramp = Phase::Ramp;
  phase_.compare_exchange_strong(ramp, Phase::Timed);

  Sampler sampler(sampling);
  std::int64_t counted = sampling.count ? 0 : completed();
  Instant counted_at = Clock::now();
  const Instant end = counted_at + sampling.duration.value_or(Seconds(0));
  for (bool running = true; sampler.next_iterations() > 0;) {
    if (!running) {
      return std::nullopt;
    }
    const Instant now = Clock::now();
    running = lanes_run_until(now < end ? std::min(end, now + slice) : now + slice);
    // A slice in which nothing completes becomes part of the next.
    if (const std::int64_t count = completed(); count > counted) {
      const Instant earlier = std::exchange(counted_at, Clock::now());
      sampler.record({count - std::exchange(counted, count), counted_at - earlier});
    }
  }
  phase_ = Phase::Over;
  return sampler.estimate();
}

JobFigures JobRun::measure() {
  phase_ = job_.ramp == Seconds(0) ? Phase::Timed : Phase::Ramp;
  std::optional<Estimate> estimate;
  on_each_lane(
      [&](std::size_t index) {
        Lane& lane = lanes_[index];
        RequestSequence requests(job_, disk_.bytes, static_cast<int>(index), generation_);
        std::int64_t left = request_count().value_or(std::numeric_limits<std::int64_t>::max());
        lane.loop->run(
            [&](auto /*buffer*/) {
              return phase_ != Phase::Over && left-- > 0 ? std::optional(requests.next()) : std::nullopt;
            },
            [&](const RequestLoop::Finished& finished) {
              if (phase_ == Phase::Timed) {
                (finished.request.is_write ? lane.writes : lane.reads).add(finished.latency.count());
              }
              lane.completed.fetch_add(1, std::memory_order_relaxed);
            });
      },
      [&] { estimate = sample(); });

  JobFigures figures{estimate.value()};
  for (const Lane& lane : lanes_) {
    figures.reads.add(lane.reads);
    figures.writes.add(lane.writes);
  }
  return figures;
}

std::string JobRun::verify() {
  if (!job_.writes() && !disk_.is_scratch()) {
    return compare_two_reads();
  }
  return read_back(0, [&](std::size_t /*lane*/, const RequestLoop::Finished& read) {
    return block_error(read.data, read.request.offset,
                       job_.writes() ? std::optional(generation_) : std::nullopt);
  });
}

/// Goes through the job's requests again, and reads where it wrote, or else where it read.
std::string JobRun::read_back(std::uint64_t poison, const BlockCheck& check) {
  const bool every_block = job_.writes() && context_.arguments().given("verify");
  const std::int64_t wanted = completed() * (job_.writes() ? 100 - job_.read_percent : 100) / 100;
  const std::int64_t stride = every_block ? 1 : std::max<std::int64_t>(1, wanted / sampled_blocks);
  std::vector<std::string> errors(lanes_.size());
  std::atomic<std::int64_t> blocks_read = 0;
  on_each_lane(
      [&](std::size_t lane) {
        RequestSequence requests(job_, disk_.bytes, static_cast<int>(lane), generation_);
        std::int64_t left = lanes_[lane].completed;
        std::int64_t candidates = 0;
        const auto next = [&](std::span<std::uint64_t> buffer) -> std::optional<Request> {
          while (errors[lane].empty() && left-- > 0) {
            if (const Request request = requests.next();
                request.is_write == job_.writes() && candidates++ % stride == 0) {
              std::ranges::fill(buffer, poison);
              return Request{.offset = request.offset};
            }
          }
          return std::nullopt;
        };
        lanes_[lane].loop->run(next, [&](const RequestLoop::Finished& read) {
          context_.before_check(read.data.data(), read.data.size_bytes());
          errors[lane] = errors[lane].empty() ? check(lane, read) : errors[lane];
          ++blocks_read;
        });
      },
      [&] {
        for (std::int64_t seen = 0; lanes_run_until(Clock::now() + slice); seen = blocks_read) {
          if (blocks_read > seen) {
            context_.progress();
          }
        }
      });
  return std::ranges::max(errors);
}

/// What a device holds is unknown, but it has to be the same each time unless someone writes.
std::string JobRun::compare_two_reads() {
  const std::optional<std::int64_t> writes_before = write_count(disk_);
  std::vector<std::unordered_map<std::int64_t, std::uint64_t>> digests(lanes_.size());
  const auto is_as_before = [&](std::size_t lane, const RequestLoop::Finished& read) {
    std::uint64_t digest = 0;
    for (const std::uint64_t word : read.data) {
      digest = random_word(digest, word);
    }
    const bool same = digests[lane].emplace(read.request.offset, digest).first->second == digest;
    return same ? "" : fmt::format("two reads of the block at byte {} differ", read.request.offset);
  };
  std::string error = read_back(0, is_as_before);
  error = error.empty() ? read_back(~std::uint64_t{0}, is_as_before) : error;
  if (!error.empty() && (!writes_before || write_count(disk_) != writes_before)) {
    context_.report_problem(
        {.text =
             fmt::format("had the data of {} unchecked: it changed, and others may be writing", job_.name),
         .part = disk_.part});
    return "";
  }
  return error;
}

}  // namespace sb::disk
