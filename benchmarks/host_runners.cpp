#include <array>

#include "benchmarks/command/command.hpp"
#include "benchmarks/cpu/cpu_stream.hpp"
#include "benchmarks/runners.hpp"

namespace sb {

std::span<const Runner> host_runners() {
  static constexpr std::array runners = {
      Runner{"cpu-stream", run_cpu_stream},
      Runner{"command", run_command},
  };
  return runners;
}

}  // namespace sb
