#include "benchmarks/training/weights.hpp"

#include "benchmarks/training/kernels/step.hpp"
#include "benchmarks/training/kernels/update.hpp"

namespace sb::training {

Weights::Weights(const Network& network, const Settings& settings, const MemoryPlan& plan)
    : network_(network),
      settings_(settings),
      plan_(plan),
      narrow_(make_store(settings.element(), plan.narrow_count)),
      wide_(make_store(Element::F32, plan.wide_count)) {}

Weights::Store Weights::make_store(Element element, std::size_t count) const {
  const auto array = [&](bool needed, Element of) {
    return needed && count > 0 ? gpu::Buffer(bytes_of(of, count)) : gpu::Buffer();
  };
  const int moments = settings_.training ? moment_count(network_.optimiser) : 0;
  return {element, array(true, element), array(settings_.training, element),
          array(moments > 0, moment_element(element)), array(moments > 1, moment_element(element))};
}

std::byte* Weights::within(gpu::Buffer Store::* array, bool wide, std::size_t offset) const {
  return (store(wide).*array).data() + bytes_of(store(wide).element, offset);
}

std::byte* Weights::values(int weight) const {
  return within(&Store::values, network_.weights[weight].wide, plan_.weight_offsets[weight]);
}

std::byte* Weights::gradient(int weight) const {
  return within(&Store::gradients, network_.weights[weight].wide, plan_.weight_offsets[weight]);
}

std::byte* Weights::gradients(const Bucket& bucket) const {
  return within(&Store::gradients, bucket.wide, bucket.first);
}

void Weights::enqueue_start(Queue queue) const {
  // Gaps between weights, and gradients of tokens that never occur, are written nowhere else.
  for (const Store* each : {&narrow_, &wide_}) {
    for (const gpu::Buffer* array : {&each->values, &each->gradients, &each->means, &each->squares}) {
      if (array->bytes() > 0) {
        gpu::check(cudaMemsetAsync(array->data(), 0, array->bytes(), queue.stream), "clearing weights");
      }
    }
  }
  for (int i = 0; i < std::ssize(network_.weights); ++i) {
    const Weight& weight = network_.weights[i];
    queue.element = store(weight.wide).element;
    training::enqueue_start(queue, {i, weight.start, weight.rows, weight.columns, weight.padded_columns,
                                    weight.stored(), values(i)});
  }
}

void Weights::enqueue_update(Queue queue, const Bucket& bucket) const {
  const Store& own = store(bucket.wide);
  queue.element = own.element;
  training::enqueue_update(
      queue, {network_.optimiser, settings_.learning_rate, bucket.first, bucket.count, own.values.data(),
              own.gradients.data(), own.means.data(), own.squares.data()});
}

void Weights::enqueue_hashes(const Queue& queue) const {
  for (const Store* each : {&narrow_, &wide_}) {
    enqueue_hash(queue, each->gradients.data(), each->gradients.bytes(), &queue.state->results_hash);
    for (const gpu::Buffer* array : {&each->values, &each->means, &each->squares}) {
      enqueue_hash(queue, array->data(), array->bytes(), &queue.state->weights_hash);
    }
  }
}

}  // namespace sb::training
