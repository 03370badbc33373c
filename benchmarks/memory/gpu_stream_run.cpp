#include <fmt/core.h>

#include <array>

#include "benchmarks/memory/gpu_stream_kernels.hpp"
#include "gpu/measure.hpp"

namespace sb {
namespace {

constexpr std::array operations = {StreamOperation{"COPY", 1, 0}, StreamOperation{"SCALE", 11, 0},
                                   StreamOperation{"ADD", 1, 1}, StreamOperation{"TRIAD", 11, 1}};

void test(gpu::Device& device) {
  Context& context = device.context();
  const std::size_t bytes = context.arguments().integer("size") / 16 * 16;
  const gpu::Buffer a(bytes);
  const gpu::Buffer b(bytes);
  const gpu::Buffer output(bytes);
  const StreamArrays arrays{a.data<double>(), b.data<double>(), output.data<double>(),
                            bytes / sizeof(double)};
  fill_stream_inputs(arrays, device.stream());
  const Sampling sampling = context.sampling(gpu::brief_sampling(), "num_warm_up", "num_loops");

  for (const StreamOperation& operation : operations) {
    for (const std::int64_t threads : context.arguments().integers("block_sizes")) {
      const std::string name = fmt::format("STREAM_{}_double_gpu_{}_buffer_{}_block_{}", operation.name,
                                           device.ordinal(), bytes, threads);
      const Workload workload{.bytes = (operation.b_factor == 0 ? 2.0 : 3.0) * bytes,
                              .peak = device.memory_peak()};
      gpu::poison(output.data(), bytes, device.stream());
      const Measurement measurement = gpu::measure(device, workload, sampling, [&] {
        enqueue_stream(operation, arrays, static_cast<int>(threads), device.stream());
      });
      if (!device.verify(operation.name, output.data(), bytes, [&](gpu::Mismatches* tally) {
            check_stream_output(operation, arrays, tally, device.stream());
          })) {
        continue;
      }
      context.report_rate(name + "_bw", measurement, workload.bytes / 1e9);
      if (workload.peak) {
        context.report_rate(name + "_ratio", measurement, 100 * workload.bytes / *workload.peak);
      }
    }
  }
}

}  // namespace

void run_gpu_stream(Context& context) {
  gpu::side_by_side(context, test);
}

}  // namespace sb
