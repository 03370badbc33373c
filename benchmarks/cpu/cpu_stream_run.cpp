#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "benchmarks/cpu/numa_memory.hpp"
#include "benchmarks/cpu/stream_kernels.hpp"
#include "core/error.hpp"
#include "core/random.hpp"
#include "core/statistics.hpp"
#include "os/mapped_memory.hpp"
#include "worker/context.hpp"
#include "worker/thread_team.hpp"

namespace sb {
namespace {

/// Whole numbers, so that every result is exact.
double input(std::uint64_t array, std::size_t index) {
  return static_cast<std::int32_t>(random_word(array, index));
}

std::vector<int> as_ints(const std::vector<std::int64_t>& numbers) {
  return {numbers.begin(), numbers.end()};
}

std::size_t doubles_per_thread(const Context& context, std::span<const int> cpus) {
  const std::int64_t bytes =
      context.arguments().optional_integer("array_size").value_or(beyond_caches(context.topology(), cpus));
  os::require_free_memory(3 * bytes);
  return std::max<std::size_t>(1, bytes / sizeof(double) / cpus.size() / words_per_line) * words_per_line;
}

class Stream {
 public:
  Stream(Context& context, std::vector<int> cpus)
      : context_(context),
        cpus_(std::move(cpus)),
        team_(context.topology(), cpus_),
        share_(doubles_per_thread(context, cpus_)),
        a_(share_ * team_.size() * sizeof(double)),
        b_(a_.bytes()),
        output_(a_.bytes()) {
    if (const std::vector<int> nodes = as_ints(context.arguments().integers("numa_mem_nodes"));
        !nodes.empty()) {
      for (const os::MappedMemory* array : {&a_, &b_, &output_}) {
        context.topology().place_memory(array->data(), array->bytes(), nodes);
      }
    }
    team_.run([&](std::size_t thread) {
      for (std::size_t i = 0; i < share_; ++i) {
        part(a_, thread)[i] = input(0, thread * share_ + i);
        part(b_, thread)[i] = input(1, thread * share_ + i);
      }
    });
  }

  void measure(const StreamKernel& kernel) {
    team_.run([&](std::size_t thread) {
      std::ranges::fill(part(output_, thread), std::numeric_limits<double>::quiet_NaN());
    });
    const Workload workload{.bytes = static_cast<double>(kernel.arrays_touched() * a_.bytes())};
    const Measurement measurement = context_.measure(
        workload, context_.sampling(memory_sampling), host_timed([&](std::int64_t passes) {
          team_.run([&](std::size_t thread) {
            for (std::int64_t pass = 0; pass < passes; ++pass) {
              kernel.run(part(a_, thread).data(), part(b_, thread).data(), part(output_, thread));
            }
          });
        }));
    if (is_right(kernel)) {
      const std::vector<double>& times = measurement.estimate.series;
      context_.report_rate(fmt::format("{}_throughput", kernel.name), measurement, workload.bytes / 1e6);
      context_.report_value(fmt::format("{}_time_avg", kernel.name), mean(times));
      context_.report_value(fmt::format("{}_time_min", kernel.name), std::ranges::min(times));
      context_.report_value(fmt::format("{}_time_max", kernel.name), std::ranges::max(times));
    }
  }

 private:
  std::span<double> part(const os::MappedMemory& array, std::size_t thread) const {
    return array.as<double>().subspan(thread * share_, share_);
  }

  bool is_right(const StreamKernel& kernel) {
    context_.before_check(output_.data(), output_.bytes());
    const std::span<const double> output = output_.as<double>();
    const auto expected = [&](std::size_t i) {
      return kernel.a_factor * input(0, i) + kernel.b_factor * input(1, i);
    };
    std::vector<std::optional<std::size_t>> first_wrong(team_.size());
    team_.run([&](std::size_t thread) {
      for (std::size_t i = thread * share_; i < (thread + 1) * share_; ++i) {
        if (output[i] != expected(i)) {
          first_wrong[thread] = i;
          break;
        }
      }
    });
    for (std::size_t thread = 0; thread < team_.size(); ++thread) {
      if (const auto i = first_wrong[thread]) {
        context_.wrong_data(fmt::format("gave wrong data in {}: element {} is {}, not {}", kernel.name, *i,
                                        output[*i], expected(*i)),
                            fmt::format("CPU {} or its memory", cpus_[thread]));
      }
    }
    return std::ranges::none_of(first_wrong, [](const auto& index) { return index.has_value(); });
  }

  Context& context_;
  std::vector<int> cpus_;
  ThreadTeam team_;
  /// Doubles that each thread has of each array.
  std::size_t share_;
  os::MappedMemory a_;
  os::MappedMemory b_;
  os::MappedMemory output_;
};

}  // namespace

void run_cpu_stream(Context& context) {
  const std::vector<int> cpus = context.arguments().given("cores")
                                    ? as_ints(context.arguments().integers("cores"))
                                    : cores_of(context.topology(), context.binding().cpu_nodes);
  for (const int cpu : cpus) {
    if (!context.topology().has_cpu(cpu)) {
      throw Unavailable(fmt::format("CPU {} is not there, or not given to this run", cpu));
    }
  }
  Stream stream(context, cpus);
  context.report_value("threads", cpus.size());
  for (const StreamKernel& kernel : stream_kernels()) {
    stream.measure(kernel);
  }
}

}  // namespace sb
