#include "benchmarks/distributed/stages.hpp"

#include <algorithm>
#include <memory>

#include "benchmarks/gemm/gemm.hpp"
#include "benchmarks/nccl/collective_kernels.hpp"

namespace sb {
namespace {

struct InputAndOutput {
  InputAndOutput(std::size_t bytes, cudaStream_t stream) : input(bytes), output(bytes) {
    gpu::poison(output.data(), bytes, stream);
  }

  gpu::Buffer input;
  gpu::Buffer output;
};

}  // namespace

Stage product_stage(gpu::Device& device, const Product& product) {
  const auto gemm = std::make_shared<Gemm>(device, product);
  const auto data = std::make_shared<ExactProduct>(device, product);
  return {[=] { gemm->enqueue(*data); }, [=] { return data->verify("a product"); }, data->workload()};
}

Stage elementwise_stage(gpu::Device& device, Function function, Element element, std::size_t count) {
  const std::size_t bytes = bytes_of(element, count);
  const auto buffers = std::make_shared<InputAndOutput>(bytes, device.stream());
  const Elementwise work{function, element, count, buffers->input.data(), buffers->output.data()};
  fill_input(work, device.stream());
  return {[work, buffers, &device] { enqueue_elementwise(work, device.stream()); },
          [work, bytes, &device] {
            return device.verify("an elementwise kernel", work.output, bytes,
                                 [&](gpu::Mismatches* tally) { check_output(work, tally, device.stream()); });
          },
          {.bytes = 2.0 * bytes, .operations = static_cast<double>(count)}};
}

Stage collective_stage(Communicator& communicator, const Collective& collective, cudaStream_t stream) {
  gpu::Device& device = communicator.device();
  const int rank = communicator.members().front().rank;
  const auto buffers = std::make_shared<InputAndOutput>(collective.bytes(), stream);
  fill_sent(collective, rank, buffers->input.data(), stream);
  return {[=, &communicator] {
            communicator.for_all([&](const Communicator::Member& member) {
              Communicator::enqueue(member, collective, buffers->input.data(), buffers->output.data(),
                                    stream);
            });
          },
          [=, &device] {
            return device.verify("a collective, as received here", buffers->output.data(), collective.bytes(),
                                 [&](gpu::Mismatches* tally) {
                                   check_received(collective, rank, buffers->output.data(), tally,
                                                  device.stream());
                                 });
          },
          {.bytes = static_cast<double>(collective.bytes())}};
}

Workload workload_of(std::span<const Stage> stages, double times) {
  Workload total;
  for (const Stage& stage : stages) {
    total.bytes += times * stage.workload.bytes;
    total.operations += times * stage.workload.operations;
  }
  return total;
}

bool all_right(std::span<const Stage> stages, const Communicator& communicator) {
  return communicator.all_agree(
      std::ranges::all_of(stages, [](const Stage& stage) { return stage.is_right(); }));
}

}  // namespace sb
