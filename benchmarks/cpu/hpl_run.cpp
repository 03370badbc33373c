#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "benchmarks/cpu/dense_solver.hpp"
#include "benchmarks/cpu/numa_memory.hpp"
#include "core/error.hpp"
#include "core/random.hpp"
#include "os/mapped_memory.hpp"
#include "worker/context.hpp"
#include "worker/thread_team.hpp"

namespace sb {
namespace {

constexpr double residual_limit = 16;
constexpr std::size_t usual_block = 384;

/// Uniform from -0.5 to 0.5, as in HPL. The right side is the column after the matrix's last.
double element(std::size_t row, std::size_t column) {
  return static_cast<double>(static_cast<std::int64_t>(random_word(column, row) >> 11)) * 0x1p-53 - 0.5;
}

double operations(double order) {
  return order * order * (2.0 / 3 * order + 1.5);
}

std::vector<int> choose_cpus(const Context& context) {
  std::vector<int> cores = cores_of(context.topology(), context.binding().cpu_nodes);
  const std::size_t wanted = 2 * context.arguments().optional_integer("coreCount").value_or(0);
  if (wanted > cores.size()) {
    throw Unavailable(
        fmt::format("coreCount asks for {} threads, and there are {} cores", wanted, cores.size()));
  }
  std::vector<int> spread_out(wanted);
  for (std::size_t thread = 0; thread < wanted; ++thread) {
    spread_out[thread] = cores[thread * cores.size() / wanted];
  }
  return wanted == 0 ? cores : spread_out;
}

/// It follows from the hardware and never from a timing, so that equal nodes solve equal problems.
std::size_t choose_order(const Arguments& arguments, int threads) {
  if (const auto order = arguments.optional_integer("problemSize")) {
    return *order;
  }
  const double share = arguments.optional_integer("memory_percent").value_or(80) / 100.0;
  double order = std::sqrt(share * os::memory_limit_bytes() / sizeof(double));
  if (!arguments.given("memory_percent")) {
    constexpr double operations_per_thread = 5e10;
    order = std::min(order, std::cbrt(1.5 * operations_per_thread * threads));
  }
  return std::max<std::size_t>(1, static_cast<std::size_t>(order) / usual_block) * usual_block;
}

/// OpenBLAS does best when given the whole matrix, but a long solve has to show progress.
int choose_block(const Arguments& arguments, std::size_t order, int threads) {
  constexpr double silent_operations_per_thread = 3e11;
  const bool is_short = operations(order) <= silent_operations_per_thread * threads;
  const std::size_t block = arguments.optional_integer("blockSize").value_or(is_short ? order : usual_block);
  return static_cast<int>(std::min(block, order));
}

/// NaN counts as infinite.
double largest_magnitude(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) {
    largest =
        std::isnan(value) ? std::numeric_limits<double>::infinity() : std::max(largest, std::abs(value));
  }
  return largest;
}

class RandomSystem {
 public:
  RandomSystem(const Context& context, std::span<const int> cpus, std::size_t order)
      : team_(context.topology(), cpus), order_(order), memory_(bytes(order)) {
    // Every thread works on every part of the matrix.
    const Binding& bound = context.binding();
    std::vector<int> nodes = bound.cpu_nodes.empty() ? context.topology().cpu_nodes() : bound.cpu_nodes;
    std::erase_if(nodes, [&](int node) { return context.topology().memory_bytes(node) == 0; });
    if (bound.memory_nodes.empty() && nodes.size() > 1) {
      context.topology().place_memory(memory_.data(), memory_.bytes(), nodes);
    }
  }

  static std::size_t bytes(std::size_t order) { return order * (order + 1) * sizeof(double); }

  LinearSystem generate() {
    const std::span<double> values = memory_.as<double>();
    team_.run([&](std::size_t thread) {
      for (std::size_t column = boundary(order_ + 1, thread); column < boundary(order_ + 1, thread + 1);
           ++column) {
        for (std::size_t row = 0; row < order_; ++row) {
          values[column * order_ + row] = element(row, column);
        }
      }
    });
    return {values.first(order_ * order_), values.last(order_)};
  }

  /// ||Ax - b|| / (eps (||A|| ||x|| + ||b||) n) in the maximum norm, with A and b made afresh and no use of
  /// BLAS.
  double scaled_residual(std::span<const double> x) {
    std::vector<double> b(order_);
    std::vector<double> errors(order_);
    std::vector<double> row_norms(order_);
    team_.run([&](std::size_t thread) {
      for (std::size_t row = boundary(order_, thread); row < boundary(order_, thread + 1); ++row) {
        double product = 0;
        double norm = 0;
        for (std::size_t column = 0; column < order_; ++column) {
          const double value = element(row, column);
          product += value * x[column];
          norm += std::abs(value);
        }
        b[row] = element(row, order_);
        errors[row] = product - b[row];
        row_norms[row] = norm;
      }
    });
    constexpr double epsilon = 0x1p-53;
    const double scale = largest_magnitude(row_norms) * largest_magnitude(x) + largest_magnitude(b);
    return largest_magnitude(errors) / (epsilon * scale * order_);
  }

 private:
  std::size_t boundary(std::size_t count, std::size_t thread) const { return count * thread / team_.size(); }

  ThreadTeam team_;
  std::size_t order_;
  os::MappedMemory memory_;
};

Sampling solve_sampling(const Context& context) {
  Sampling sampling = context.sampling({.time_cap = Seconds(2), .warm_up_count = 0});
  const Arguments& arguments = context.arguments();
  const bool has_size = arguments.given("problemSize") || arguments.given("memory_percent");
  if (has_size && !sampling.duration && !arguments.given("time_cap")) {
    sampling.count = 1;
  }
  return sampling;
}

}  // namespace

void run_cpu_hpl(Context& context) {
  const std::vector<int> cpus = choose_cpus(context);
  const DenseSolver solver;
  const int threads = solver->start_threads(cpus);
  if (threads < std::ssize(cpus)) {
    context.report_problem(
        {.text = fmt::format("used {} of {} cores, which is OpenBLAS's limit", threads, cpus.size())});
  }
  const std::size_t order = choose_order(context.arguments(), threads);
  const int block = choose_block(context.arguments(), order, threads);
  os::require_free_memory(static_cast<std::int64_t>(RandomSystem::bytes(order)));
  RandomSystem random(context, cpus, order);

  std::vector<double> residuals;
  const Workload workload{.operations = operations(order)};
  const Measurement measurement =
      context.measure(workload, solve_sampling(context), [&](std::int64_t solves) {
        Seconds time{0};
        for (std::int64_t solve = 0; solve < solves; ++solve) {
          const LinearSystem system = random.generate();
          time += host_timed(
              [&](std::int64_t /*once*/) { solver->solve(system, block, [&] { context.progress(); }); })(1);
          context.before_check(system.right_side.data(), system.right_side.size_bytes());
          residuals.push_back(random.scaled_residual(system.right_side));
        }
        return time;
      });

  const double residual = largest_magnitude(residuals);
  context.report_value("threads", threads);
  context.report_value("problem_size", order);
  context.report_value("tests_pass", residual < residual_limit ? 1 : 0);
  if (residual < residual_limit) {
    context.report_value("residual", residual);
    context.report_time("time", measurement, 1);
    context.report_rate("throughput", measurement, workload.operations / 1e9);
  } else {
    context.wrong_data(
        fmt::format("solved a system of order {} wrongly: the scaled residual is {:.3g}, not below {}", order,
                    residual, residual_limit),
        "the CPUs or their memory");
  }
}

}  // namespace sb
