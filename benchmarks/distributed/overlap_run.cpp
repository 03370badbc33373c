#include "benchmarks/distributed/stages.hpp"
#include "gpu/measure.hpp"

namespace sb {
namespace {

constexpr int all_reduces_per_step = 100;

void make_wait(cudaStream_t waiting, cudaStream_t working, const gpu::Event& event) {
  gpu::record(event, working);
  gpu::check(cudaStreamWaitEvent(waiting, event.get()), "joining streams");
}

void run_kernel(Context& context, Communicator& communicator, const std::string& kernel) {
  const Arguments& arguments = context.arguments();
  gpu::Device& device = communicator.device();
  const gpu::Stream beside = gpu::make_stream();
  const gpu::Event event = gpu::make_event();

  const std::size_t reduced = arguments.integer("p") * arguments.integer("q");
  std::vector<Stage> stages = {collective_stage(
      communicator, {Operation::AllReduce, Element::F32, communicator.size(), reduced}, beside.get())};
  const Product product{.format = *find_format(input_types(), "fp32"),
                        .shape = {arguments.integer("n"), arguments.integer("m"), arguments.integer("k")},
                        .transpose_a = false};
  for (int i = 0; i < arguments.integer("ratio"); ++i) {
    stages.push_back(kernel == "mul" ? elementwise_stage(device, Function::Square, Element::F32,
                                                         product.shape.n * product.shape.k)
                                     : product_stage(device, product));
  }

  const Sampling sampling = context.sampling(gpu::sampling_under_load(), "num_warmup", "num_steps");
  const auto enqueue_step = [&] {
    for (int i = 0; i < all_reduces_per_step; ++i) {
      // As in training, an all-reduce starts when the kernels before it are done.
      make_wait(beside.get(), device.stream(), event);
      for (const Stage& stage : stages) {
        stage.enqueue();
      }
    }
    make_wait(device.stream(), beside.get(), event);
  };
  const Measurement measurement = gpu::measure_as_timed(device, workload_of(stages, all_reduces_per_step),
                                                        sampling, communicator.timed(enqueue_step));
  if (all_right(stages, communicator)) {
    context.report_time(kernel + "_time", measurement, 1e3);
  }
}

}  // namespace

void run_overlap(Context& context) {
  Communicator communicator(context);
  for (const std::string& kernel : context.arguments().texts("kernel")) {
    run_kernel(context, communicator, kernel);
  }
}

}  // namespace sb
