#include "benchmarks/cpu/numa_copy_run.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cstring>
#include <deque>
#include <set>

#include "benchmarks/cpu/copy_tasks.hpp"
#include "benchmarks/cpu/dsa_queue.hpp"
#include "benchmarks/cpu/numa_memory.hpp"
#include "core/error.hpp"
#include "core/random_fill.hpp"
#include "core/rounding.hpp"
#include "os/mapped_memory.hpp"
#include "worker/thread_team.hpp"

namespace sb {
namespace {

/// Copies take slots in turn, so that small ones reach the memory and not just a cache.
struct Slots {
  std::size_t stride;
  std::size_t count;

  Slots(const CopyTask& task, const os::Topology& topology)
      : stride(round_up(task.bytes, 64)),
        count((beyond_caches(topology, {&task.cpu, 1}) + stride - 1) / stride) {}

  std::size_t bytes() const { return stride * count; }
};

class Copier {
 public:
  Copier(const CopyTask& task, const os::Topology& topology, std::unique_ptr<dsa::Queue> queue)
      : task_(task),
        slots_(task, topology),
        source_(slots_.bytes()),
        destination_(slots_.bytes()),
        queue_(std::move(queue)) {
    topology.place_memory(source_.data(), source_.bytes(), {&task.source_node, 1});
    topology.place_memory(destination_.data(), destination_.bytes(), {&task.destination_node, 1});
  }

  const CopyTask& task() const { return task_; }
  bool uses_dsa() const { return queue_ != nullptr; }
  double bytes_per_iteration() const { return static_cast<double>(task_.bytes * task_.batch_size); }

  void prepare() {
    fill_random(source_.as<std::uint64_t>(), seed);
    std::memset(destination_.data(), 0xff, destination_.bytes());
  }

  void copy(std::int64_t iterations) {
    for (std::int64_t iteration = 0; iteration < iterations; ++iteration) {
      batch_.clear();
      for (std::int64_t i = 0; i < task_.batch_size; ++i) {
        const std::size_t offset = copies_++ % slots_.count * slots_.stride;
        batch_.push_back({&destination_.as<std::byte>()[offset], &source_.as<std::byte>()[offset],
                          static_cast<std::size_t>(task_.bytes)});
      }
      if (queue_) {
        queue_->copy(batch_, task_.batch_submit);
        continue;
      }
      for (const auto& [destination, source, bytes] : batch_) {
        std::memcpy(destination, source, bytes);
      }
    }
  }

  /// What is wrong with the copies; empty if nothing is.
  std::string check(Context& context) const {
    context.before_check(destination_.data(), destination_.bytes());
    if (const auto word = first_wrong_word(source_.as<std::uint64_t>(), seed)) {
      return fmt::format("the source changed at byte {}", *word * sizeof(std::uint64_t));
    }
    for (std::size_t slot = 0; slot < std::min(copies_, slots_.count); ++slot) {
      const auto copy = destination_.as<std::byte>().subspan(slot * slots_.stride, task_.bytes);
      const std::byte* original = &source_.as<std::byte>()[slot * slots_.stride];
      if (std::memcmp(copy.data(), original, copy.size()) != 0) {
        return fmt::format("a copy differs from its source at byte {}",
                           std::mismatch(copy.begin(), copy.end(), original).first - copy.begin());
      }
    }
    return "";
  }

 private:
  static constexpr std::uint64_t seed = 1;

  CopyTask task_;
  Slots slots_;
  os::MappedMemory source_;
  os::MappedMemory destination_;
  /// Closing it stops the device, so it ends before the buffers.
  std::unique_ptr<dsa::Queue> queue_;
  std::vector<dsa::Copy> batch_;
  std::size_t copies_ = 0;
};

/// Gives each task the least used queue that opens, on its own node if there is one.
class QueuePool {
 public:
  explicit QueuePool(const std::filesystem::path& root) : queues_(dsa::find_queues(root)) {}

  std::unique_ptr<dsa::Queue> open(int node) {
    std::ranges::sort(queues_, {}, [&](const dsa::QueueInfo& queue) {
      return std::tuple(queue.numa_node != node, users_.count(queue.device), queue.device);
    });
    std::string refusal = "each DSA work queue is dedicated to another task";
    for (const dsa::QueueInfo& queue : queues_) {
      try {
        if (queue.shared || !users_.contains(queue.device)) {
          auto opened = std::make_unique<dsa::Queue>(queue);
          users_.insert(queue.device);
          return opened;
        }
      } catch (const Unavailable& error) {
        refusal = error.what();
      }
    }
    if (queues_.empty()) {
      throw NoHardware("no Intel DSA work queue is enabled for users (see accel-config)");
    }
    throw Unavailable(refusal);
  }

 private:
  std::vector<dsa::QueueInfo> queues_;
  std::multiset<std::filesystem::path> users_;
};

std::deque<Copier> make_copiers(Context& context, const CopyPlan& plan, const std::filesystem::path& root) {
  std::map<int, std::int64_t> bytes_by_node;
  for (const CopyTask& task : plan.tasks) {
    for (const int node : {task.source_node, task.destination_node}) {
      bytes_by_node[node] += static_cast<std::int64_t>(Slots(task, context.topology()).bytes());
    }
  }
  require_room(context.topology(), bytes_by_node);

  QueuePool pool(root);
  std::set<std::string> notes;
  std::deque<Copier> copiers;
  for (const CopyTask& task : plan.tasks) {
    std::unique_ptr<dsa::Queue> queue;
    try {
      queue = plan.path == "sw" ? nullptr : pool.open(task.cpu_node);
    } catch (const Unavailable& error) {
      if (plan.path == "hw") {
        throw;
      }
      notes.insert(fmt::format("copied with the CPU: {}", error.what()));
    }
    if (queue && queue->info().numa_node != task.cpu_node) {
      notes.insert(fmt::format("used {} from NUMA node {}, which has no free work queue of its own",
                               queue->info().device.string(), task.cpu_node));
    }
    if (std::ranges::count(plan.tasks, task.cpu, &CopyTask::cpu) > 1) {
      notes.insert(fmt::format("has more tasks than cores on NUMA node {}, so they share", task.cpu_node));
    }
    copiers.emplace_back(task, context.topology(), std::move(queue));
  }
  for (const std::string& note : notes) {
    context.report_problem({.text = note});
  }
  return copiers;
}

/// Each task samples at its own pace. One that is done copies on untimed, so that the load on the others
/// stays.
std::vector<Measurement> measure_together(Context& context, ThreadTeam& team, std::deque<Copier>& copiers) {
  std::vector<Measurement> measurements(copiers.size());
  std::atomic<std::size_t> unfinished = copiers.size();
  std::atomic<bool> failed = false;
  team.run([&](std::size_t thread) {
    Copier& copier = copiers[thread];
    Sampling sampling = memory_sampling;
    sampling.count = copier.task().iterations;
    Sampler sampler(context.sampling(sampling));
    const TimedWork work = host_timed([&](std::int64_t iterations) { copier.copy(iterations); });
    try {
      while (unfinished > 0 && !failed) {
        if (const std::int64_t iterations = sampler.next_iterations()) {
          sampler.record({iterations, work(iterations)});
          unfinished -= sampler.next_iterations() == 0 ? 1 : 0;
        } else {
          copier.copy(1);
        }
        if (thread == 0) {
          context.progress();
        }
      }
    } catch (...) {
      failed = true;
      throw;
    }
    if (!failed) {
      measurements[thread] = {{.bytes = copier.bytes_per_iteration()}, sampler.estimate()};
    }
  });
  return measurements;
}

/// All that the tasks copied, as one iteration at the sum of their rates, and as sure as the least sure.
Measurement total_of(std::span<const Measurement> measurements) {
  Measurement total =
      std::ranges::max(measurements, {}, [](const auto& each) { return each.estimate.quality.error; });
  double rate = 0;
  total.workload.bytes = 0;
  for (const auto& [workload, estimate, conditions] : measurements) {
    rate += workload.bytes / estimate.per_iteration.count();
    total.workload.bytes += workload.bytes * estimate.quality.iterations;
  }
  total.estimate.quality.iterations = 1;
  total.estimate.per_iteration = Seconds(total.workload.bytes / rate);
  total.estimate.series = {total.estimate.per_iteration.count()};
  return total;
}

}  // namespace

void run_numa_copy_under(Context& context, const std::filesystem::path& root) {
  const CopyPlan plan = plan_copies(context.arguments(), context.topology());
  std::deque<Copier> copiers = make_copiers(context, plan, root);
  std::vector<int> cpus;
  std::ranges::transform(plan.tasks, std::back_inserter(cpus), &CopyTask::cpu);
  ThreadTeam team(context.topology(), cpus);
  team.run([&](std::size_t thread) { copiers[thread].prepare(); });
  const std::vector<Measurement> measurements = measure_together(context, team, copiers);
  std::vector<std::string> errors(copiers.size());
  team.run([&](std::size_t thread) { errors[thread] = copiers[thread].check(context); });

  for (std::size_t index = 0; index < copiers.size(); ++index) {
    const CopyTask& task = plan.tasks[index];
    context.report_value(fmt::format("task{}_dsa", index), copiers[index].uses_dsa() ? 1 : 0);
    if (errors[index].empty()) {
      context.report_rate(fmt::format("task{}_cpu{}_numa{}_to_numa{}_bw", index, task.cpu_node,
                                      task.source_node, task.destination_node),
                          measurements[index], measurements[index].workload.bytes / 1e9);
    } else {
      context.wrong_data(
          fmt::format("gave wrong data in task {}: {}", index, errors[index]),
          fmt::format("NUMA node {} to {} by {} on node {}", task.source_node, task.destination_node,
                      copiers[index].uses_dsa() ? "DSA" : "the CPU", task.cpu_node));
    }
  }
  if (std::ranges::all_of(errors, &std::string::empty)) {
    const Measurement total = total_of(measurements);
    context.report_rate("total_bw", total, total.workload.bytes / 1e9);
  }
}

void run_numa_copy(Context& context) {
  run_numa_copy_under(context, "/");
}

}  // namespace sb
