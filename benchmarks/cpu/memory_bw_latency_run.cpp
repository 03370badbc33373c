#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "benchmarks/cpu/numa_memory.hpp"
#include "benchmarks/cpu/pointer_chain.hpp"
#include "benchmarks/cpu/stream_kernels.hpp"
#include "core/random_fill.hpp"
#include "core/text.hpp"
#include "os/mapped_memory.hpp"
#include "worker/context.hpp"
#include "worker/thread_team.hpp"

namespace sb {
namespace {

constexpr std::size_t line_bytes = words_per_line * sizeof(std::uint64_t);

std::vector<int> cpu_nodes(const Context& context) {
  const std::vector<int>& bound = context.binding().cpu_nodes;
  return bound.empty() ? context.topology().cpu_nodes() : bound;
}

std::vector<int> memory_nodes(const Context& context) {
  const std::vector<int>& bound = context.binding().memory_nodes;
  return bound.empty() ? context.topology().memory_nodes() : bound;
}

std::int64_t buffer_bytes(const Context& context, std::int64_t fallback) {
  constexpr auto whole_line = static_cast<std::int64_t>(line_bytes);
  return context.arguments().optional_integer("size").value_or(fallback) / whole_line * whole_line;
}

/// One of a matrix's columns, whose size suits the row with the largest caches.
std::int64_t column_bytes(const Context& context, int memory_node,
                          const std::function<std::int64_t(std::span<const int> cores)>& wanted) {
  std::int64_t largest = 0;
  for (const int node : cpu_nodes(context)) {
    largest = std::max(largest, wanted(cores_of(context.topology(), {&node, 1})));
  }
  const std::int64_t bytes = buffer_bytes(context, largest);
  require_room(context.topology(), {{memory_node, bytes}});
  return bytes;
}

std::string path_name(int cpu_node, int memory_node) {
  return fmt::format("NUMA node {}'s memory, or its path to node {}", memory_node, cpu_node);
}

/// A thread's part of a buffer of random words.
struct Share {
  std::span<std::uint64_t> words;
  std::size_t first;

  Share(const os::MappedMemory& buffer, const ThreadTeam& team, std::size_t thread) {
    const auto boundary = [&](std::size_t before) {
      return buffer.bytes() / line_bytes * before / team.size() * words_per_line;
    };
    first = boundary(thread);
    words = buffer.as<std::uint64_t>().subspan(first, boundary(thread + 1) - first);
  }
};

void fill(ThreadTeam& team, const os::MappedMemory& buffer, std::uint64_t seed) {
  team.run([&](std::size_t thread) {
    const Share share(buffer, team, thread);
    fill_random(share.words, seed, share.first);
  });
}

/// `buffer` holds the sequence 0. The sum of all that is read vouches for every pass.
void measure_reads(Context& context, ThreadTeam& team, const os::MappedMemory& buffer,
                   const std::string& metric, const std::string& part) {
  std::atomic<std::uint64_t> sum_of_a_pass = 0;
  team.run([&](std::size_t thread) {
    const Share share(buffer, team, thread);
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < share.words.size(); ++i) {
      sum += random_word(0, share.first + i);
    }
    sum_of_a_pass += sum;
  });
  context.before_check(buffer.data(), buffer.bytes());

  std::atomic<std::uint64_t> difference = 0;
  const Workload workload{.bytes = static_cast<double>(buffer.bytes())};
  const Measurement measurement =
      context.measure(workload, context.sampling(memory_sampling, "num_warm_up", "num_loops"),
                      host_timed([&](std::int64_t passes) {
                        difference -= passes * sum_of_a_pass;
                        team.run([&](std::size_t thread) {
                          for (std::int64_t pass = 0; pass < passes; ++pass) {
                            difference += sum_of(Share(buffer, team, thread).words);
                          }
                        });
                      }));
  if (difference == 0) {
    context.report_rate(metric, measurement, workload.bytes / 1e6);
  } else {
    context.wrong_data("gave wrong data: what was read does not add up to what was written", part);
  }
}

void bandwidth_column(Context& context, int memory_node) {
  const os::Topology& topology = context.topology();
  const os::MappedMemory buffer(
      column_bytes(context, memory_node, [&](auto cores) { return beyond_caches(topology, cores); }));
  topology.place_memory(buffer.data(), buffer.bytes(), {&memory_node, 1});
  for (const int node : cpu_nodes(context)) {
    ThreadTeam team(topology, cores_of(topology, {&node, 1}));
    fill(team, buffer, 0);
    measure_reads(context, team, buffer, fmt::format("mem_bandwidth_matrix_numa_{}_{}_bw", node, memory_node),
                  path_name(node, memory_node));
  }
}

void latency_column(Context& context, int memory_node) {
  const os::Topology& topology = context.topology();
  // The chain uses every other line.
  const os::MappedMemory buffer(column_bytes(context, memory_node, [&](auto cores) {
    return std::max(beyond_caches(topology, {}), 8 * topology.cache_bytes(cores.last(1)));
  }));
  topology.place_memory(buffer.data(), buffer.bytes(), {&memory_node, 1});
  for (const int node : cpu_nodes(context)) {
    // The first core takes most of the interrupts.
    const int cpu = cores_of(topology, {&node, 1}).back();
    ThreadTeam(topology, {&cpu, 1}).run([&](std::size_t /*thread*/) {
      PointerChain chain(buffer.as<std::uint64_t>());
      const Measurement measurement =
          context.measure({.bytes = line_bytes}, context.sampling(memory_sampling),
                          host_timed([&](std::int64_t links) { chain.follow(links); }));
      context.before_check(buffer.data(), buffer.bytes());
      if (chain.is_intact()) {
        context.report_time(fmt::format("mem_latency_matrix_numa_{}_{}_lat", node, memory_node), measurement,
                            1e9);
      } else {
        context.wrong_data("gave wrong data: a chain of pointers is broken", path_name(node, memory_node));
      }
    });
  }
}

/// Every core works on pages that it touched first, and that are therefore on its own node.
class LocalTraffic {
 public:
  explicit LocalTraffic(Context& context)
      : context_(context),
        cpus_(cores_of(context.topology(), context.binding().cpu_nodes)),
        team_(context.topology(), cpus_),
        a_(buffer_bytes(context, beyond_caches(context.topology(), cpus_))),
        b_(a_.bytes()),
        output_(a_.bytes()) {
    os::require_free_memory(static_cast<std::int64_t>(3 * a_.bytes()));
    fill(team_, b_, 1);
  }

  void measure() {
    fill(team_, a_, 0);
    measure_reads(context_, team_, a_, "mem_max_bandwidth_all_reads_bw", "the CPUs' memory");
    for (const TrafficMix& mix : traffic_mixes()) {
      measure(mix);
    }
  }

 private:
  void measure(const TrafficMix& mix) {
    fill(team_, output_, 2);
    std::uint64_t all_passes = 0;
    const Workload workload{.bytes = static_cast<double>(mix.transfers() * a_.bytes())};
    const Measurement measurement = context_.measure(
        workload, context_.sampling(memory_sampling, "num_warm_up", "num_loops"),
        host_timed([&](std::int64_t passes) {
          all_passes += passes;
          team_.run([&](std::size_t thread) {
            for (std::int64_t pass = 0; pass < passes; ++pass) {
              mix.run(Share(a_, team_, thread).words.data(), Share(b_, team_, thread).words.data(),
                      Share(output_, team_, thread).words);
            }
          });
        }));
    if (is_right(mix, all_passes)) {
      context_.report_rate(fmt::format("mem_max_bandwidth_{}_bw", mix.name), measurement,
                           workload.bytes / 1e6);
    }
  }

  bool is_right(const TrafficMix& mix, std::uint64_t passes) {
    context_.before_check(output_.data(), output_.bytes());
    const auto expected = [&](std::size_t i) {
      const std::uint64_t term =
          1 + (mix.inputs >= 1 ? random_word(0, i) : 0) + (mix.inputs >= 2 ? random_word(1, i) : 0);
      return mix.accumulates ? random_word(2, i) + passes * term : term;
    };
    std::vector<std::size_t> wrong_words(team_.size());
    team_.run([&](std::size_t thread) {
      const Share share(output_, team_, thread);
      std::size_t wrong = 0;
      for (std::size_t i = 0; i < share.words.size(); ++i) {
        wrong += share.words[i] == expected(share.first + i) ? 0 : 1;
      }
      wrong_words[thread] = wrong;
    });
    for (std::size_t thread = 0; thread < team_.size(); ++thread) {
      if (wrong_words[thread] > 0) {
        context_.wrong_data(
            fmt::format("gave wrong data in {}: {}", mix.name, counted(wrong_words[thread], "word")),
            fmt::format("CPU {} or its memory", cpus_[thread]));
      }
    }
    return std::ranges::max(wrong_words) == 0;
  }

  Context& context_;
  std::vector<int> cpus_;
  ThreadTeam team_;
  os::MappedMemory a_;
  os::MappedMemory b_;
  os::MappedMemory output_;
};

}  // namespace

void run_cpu_memory_bw_latency(Context& context) {
  const std::vector<std::string> tests = context.arguments().texts("tests");
  for (const int node : memory_nodes(context)) {
    if (contains(tests, "bandwidth_matrix")) {
      bandwidth_column(context, node);
    }
    if (contains(tests, "latency_matrix")) {
      latency_column(context, node);
    }
  }
  if (contains(tests, "max_bandwidth")) {
    LocalTraffic(context).measure();
  }
}

}  // namespace sb
