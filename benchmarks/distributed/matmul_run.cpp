#include <algorithm>

#include "benchmarks/gemm/gemm.hpp"
#include "benchmarks/gemm/gemm_case.hpp"
#include "benchmarks/nccl/communicator.hpp"

namespace sb {
namespace {

/// Row-major (n by k)(k by m) is column-major (m by k)(k by n).
Product product_of(const Context& context, std::int64_t n_parts, std::int64_t k_parts) {
  const Arguments& arguments = context.arguments();
  const auto part = [&](const char* name, std::int64_t parts) {
    return std::max<std::int64_t>(1, arguments.integer(name) / parts);
  };
  return {.format = *find_format(input_types(), "fp32"),
          .shape = {arguments.integer("m"), part("n", n_parts), part("k", k_parts)},
          .transpose_a = false};
}

Sampling sampling_of(const Context& context) {
  return context.sampling(gpu::sampling_under_load(), "num_warmup", "num_steps");
}

void run_whole(Context& context) {
  gpu::Device device(context);
  if (const auto measurement =
          measure_gemm(device, {"the product", product_of(context, 1, 1), sampling_of(context)})) {
    context.report_time("nosharding_time", *measurement, 1e3);
  }
}

/// Every rank has the same shard, so the joined result is known: a multiple of it, or copies of it.
void run_sharded(Context& context, Communicator& communicator, const std::string& mode) {
  gpu::Device& device = communicator.device();
  const int ranks = communicator.size();
  const bool sums = mode == "allreduce";
  const Product product = sums ? product_of(context, 1, ranks) : product_of(context, ranks, 1);
  const Gemm gemm(device, product);
  const ExactProduct shard(device, product);
  const Collective joining{operation_named(mode), Element::F32, ranks,
                           static_cast<std::size_t>(product.shape.m * product.shape.n)};
  const gpu::Buffer joined(joining.bytes());
  gpu::poison(joined.data(), joined.bytes(), device.stream());

  const Measurement measurement =
      gpu::measure_as_timed(device, shard.workload(), sampling_of(context), communicator.timed([&] {
        gemm.enqueue(shard);
        Communicator::enqueue(communicator.members().front(), joining, shard.output().data(), joined.data(),
                              device.stream());
      }));
  bool right = true;
  for (std::size_t offset = 0; offset < joined.bytes() && right; offset += shard.output().bytes()) {
    right = shard.verify("a product joined by " + mode, joined.data() + offset, sums ? ranks : 1);
  }
  if (communicator.all_agree(right)) {
    context.report_time(mode + "_time", measurement, 1e3);
  }
}

}  // namespace

void run_matmul(Context& context) {
  std::optional<Communicator> communicator;
  for (const std::string& mode : context.arguments().texts("mode")) {
    if (mode == "nosharding") {
      run_whole(context);
    } else {
      run_sharded(context, communicator ? *communicator : communicator.emplace(context), mode);
    }
  }
}

void run_sharding_matmul(Context& context) {
  run_matmul(context);
}

}  // namespace sb
