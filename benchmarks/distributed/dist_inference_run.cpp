#include <algorithm>

#include "benchmarks/distributed/stages.hpp"
#include "core/rounding.hpp"
#include "gpu/measure.hpp"

namespace sb {
namespace {

const GemmFormat& format_of(const Arguments& arguments) {
  const std::map<std::string, const char*> input_type = {
      {"", arguments.flag("use_pytorch") ? "fp32" : "fp16"},
      {"float16", "fp16"},
      {"bfloat16", "bf16"},
      {"float32", "fp32"},
      {"float64", "fp64"}};
  return *find_format(input_types(), input_type.at(arguments.text("precision")));
}

std::vector<Stage> layer_of(const Arguments& arguments, Communicator& communicator) {
  gpu::Device& device = communicator.device();
  const GemmFormat& format = format_of(arguments);
  const std::int64_t batch = arguments.integer("batch_size");
  const std::int64_t input = arguments.integer("input_size");
  const std::int64_t hidden = arguments.integer("hidden_size");
  const auto product = [&](std::int64_t rows, std::int64_t length) {
    return product_stage(device, {.format = format, .shape = {rows, batch, length}, .transpose_a = false});
  };
  const auto collective = [&](Operation operation, std::size_t count) {
    return collective_stage(communicator, {operation, format.a, communicator.size(), count}, device.stream());
  };
  if (!arguments.flag("use_pytorch")) {
    constexpr std::int64_t granule = 512;
    return {product(hidden, input), product(input, hidden),
            collective(Operation::AllReduce, round_up(input * batch, granule))};
  }

  const bool squares = arguments.text("computation_kernel") == "mul";
  const std::size_t outputs = batch * (squares ? input : hidden);
  const Operation operation = operation_named(arguments.text("communication_kernel"));
  const std::map<std::string, Function> activations = {
      {"relu", Function::Relu}, {"sigmoid", Function::Sigmoid}, {"tanh", Function::Tanh}};
  return {squares ? elementwise_stage(device, Function::Square, format.a, outputs) : product(hidden, input),
          collective(operation, operation == Operation::AllToAll
                                    ? (outputs + communicator.size() - 1) / communicator.size()
                                    : outputs),
          elementwise_stage(device, activations.at(arguments.text("activation_kernel")), format.a, outputs)};
}

}  // namespace

void run_dist_inference(Context& context) {
  Communicator communicator(context);
  gpu::Device& device = communicator.device();
  const std::vector<Stage> layer = layer_of(context.arguments(), communicator);
  const std::int64_t layers = context.arguments().integer("num_layers");
  const auto enqueue_step = [&] {
    for (std::int64_t i = 0; i < layers; ++i) {
      std::ranges::for_each(layer, [](const Stage& stage) { stage.enqueue(); });
    }
  };
  gpu::Graph graph;
  if (context.arguments().flag("use_cuda_graph")) {
    // Libraries load kernels and connect peers on first use, which cannot be captured.
    enqueue_step();
    graph = gpu::capture_graph(device.stream(), enqueue_step);
  }

  std::vector<double> milliseconds;
  const Sampling sampling =
      context.sampling({.minimum_time = Seconds(0.25), .time_cap = Seconds(0.5)}, "num_warmup", "num_steps");
  const Measurement measurement =
      gpu::measure_as_timed(device, workload_of(layer, layers), sampling, communicator.timed([&] {
        const auto start = Clock::now();
        if (graph) {
          gpu::launch(graph, device.stream());
        } else {
          enqueue_step();
        }
        communicator.synchronize();
        milliseconds.push_back(1e3 * Seconds(Clock::now() - start).count());
      }));
  if (all_right(layer, communicator)) {
    context.report_time("step_times", measurement, 1e3);
    context.report_percentiles("step_times",
                               std::span(milliseconds).last(measurement.estimate.quality.iterations));
  }
}

}  // namespace sb
