#include "benchmarks/parameters.hpp"
#include "core/arguments.hpp"
#include "core/error.hpp"

namespace sb {
namespace {

void check_size_is_set_once(const Arguments& arguments) {
  if (arguments.given("problemSize") && arguments.given("memory_percent")) {
    throw InputError("'problemSize' and 'memory_percent' both set the size; give one");
  }
}

}  // namespace

Descriptor describe_cpu_hpl() {
  using enum ValueType;
  return {
      .name = "cpu-hpl",
      .summary = "Solves a dense linear system in double precision on all cores, with HPL's residual check.",
      .parameters =
          {
              {.name = "problemSize",
               .type = Integer,
               .help =
                   "Order of the matrix; unset means about a second's work, or less if the memory is small.",
               .minimum = 1,
               .maximum = 10'000'000},
              {.name = "memory_percent",
               .type = Integer,
               .help = "Size the matrix to fill this much of the memory; a full HPL run uses about 80.",
               .minimum = 1,
               .maximum = 100},
              {.name = "blockSize",
               .type = Integer,
               .help = "Columns to factor at a time; unset leaves that to OpenBLAS where it can.",
               .minimum = 1},
              {.name = "coreCount",
               .type = Integer,
               .help = "Half the threads, as in SuperBench's two ranks; unset means a thread on each core.",
               .minimum = 1,
               .maximum = 65536},
              {.name = "blocks",
               .type = Integer,
               .fallback = "1",
               .help = "No effect: one block size is run."},
              {.name = "cpu_arch",
               .fallback = "zen4",
               .help = "No effect: the kernels follow from the processor's features.",
               .choices = {"zen3", "zen4"}},
          },
      .metrics =
          {
              {"throughput", "GFLOPS", Better::Higher, "CPU arithmetic",
               "HPL's count of operations over the time."},
              {"time", "s", Better::Lower, "CPU arithmetic", "To factor and solve once."},
              {"tests_pass", "", Better::Higher, "CPU arithmetic",
               "1 if every residual is below 16, else 0."},
              {"residual", "", Better::Neither, "CPU arithmetic",
               "HPL's scaled residual, the largest of all solves."},
              {"problem_size", "", Better::Neither, "CPU arithmetic", "Order of the matrix."},
              {"threads", "", Better::Neither, "CPU cores", "How many threads ran."},
          },
      .check = check_size_is_set_once,
  };
}

}  // namespace sb
