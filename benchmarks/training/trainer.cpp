#include "benchmarks/training/trainer.hpp"

#include <fmt/core.h>

#include <cmath>

#include "benchmarks/training/kernels/step.hpp"
#include "core/error.hpp"

namespace sb::training {
namespace {

MemoryPlan plan_that_fits(const Network& network, const Settings& settings) {
  MemoryPlan plan = plan_memory(network, settings);
  if (const std::size_t free = gpu::memory_use().free; plan.total_bytes > free) {
    throw Unavailable(fmt::format("it needs {:.1f} GiB of GPU memory, and {:.1f} GiB are free",
                                  plan.total_bytes / 0x1p30, free / 0x1p30));
  }
  return plan;
}

/// What is queued on `later` from now on comes after all that is queued on `earlier`.
void order(cudaStream_t earlier, const gpu::Event& event, cudaStream_t later) {
  gpu::record(event, earlier);
  gpu::check(cudaStreamWaitEvent(later, event.get()), "joining streams");
}

}  // namespace

Trainer::Trainer(gpu::Device& device, Network network, const Settings& settings)
    : device_(device),
      network_(std::move(network)),
      settings_(settings),
      plan_(plan_that_fits(network_, settings)) {
  for (int i = 0; i < std::ssize(network_.layers); ++i) {
    passes_.push_back(
        std::visit([&](const auto& operation) { return passes_of(operation, site_of(i), engine_); },
                   network_.layers[i].operation));
  }
  void* host_input = nullptr;
  gpu::check(cudaMallocHost(&host_input, plan_.blocks[input_value].bytes), "pinning the input");
  host_input_.reset(host_input);
  start_ = gpu::capture_graph(device.stream(), [&] { weights_.enqueue_start(engine_.queue); });
  engine_.cudnn.finish();

  // Libraries load kernels on first use, which cannot be captured.
  Trainer::start_round(Company::Alone);
  if (!settings.training) {
    gpu::launch(start_, device.stream());
  }
  enqueue_step(Company::Alone, true);
  gpu::synchronize(device.stream());
  step_alone_ = gpu::capture_graph(device.stream(), [&] { enqueue_step(Company::Alone, false); });
  if (settings.training && settings.element() == Element::F16) {
    find_loss_scale();
  }
}

std::byte* Trainer::address(BlockId block) const {
  return block == no_block ? nullptr : blocks_.data() + plan_.blocks[block].offset;
}

Site Trainer::site_of(int index) const {
  const Layer& layer = network_.layers[index];
  const LayerBlocks& blocks = plan_.layers[index];
  const auto nth = [&](const std::vector<BlockId>& ids, std::size_t which) {
    return which < ids.size() ? address(ids[which]) : nullptr;
  };
  Site site{.index = index,
            .in = network_.values[layer.inputs.front()],
            .out = network_.values[index + 1],
            .input = nth(layer.inputs, 0),
            .second_input = nth(layer.inputs, 1),
            .output = address(index + 1),
            .saved = address(blocks.saved),
            .output_gradient = {nth(blocks.output_gradient, 0), nth(blocks.output_gradient, 1)},
            .input_gradient = nth(blocks.input_gradients, 0),
            .second_input_gradient = nth(blocks.input_gradients, 1),
            .accumulates = blocks.accumulates};
  for (const int weight : layer.weights) {
    site.weights.push_back(weights_.values(weight));
    if (settings_.training) {
      site.weight_gradients.push_back(weights_.gradient(weight));
    }
  }
  return site;
}

void Trainer::enqueue_step(Company company, bool is_first) const {
  const Queue& queue = engine_.queue;
  enqueue_mark(queue, Moment::Began);
  if (settings_.copies_input) {
    gpu::check(cudaMemcpyAsync(address(input_value), host_input_.get(), plan_.blocks[input_value].bytes,
                               cudaMemcpyHostToDevice, queue.stream),
               "copying the input");
  }
  for (const Passes& layer : passes_) {
    if (layer.prepare && (settings_.training || is_first)) {
      layer.prepare();
    }
    layer.forward();
  }
  const Site head = site_of(static_cast<int>(passes_.size()) - 1);
  enqueue_loss(queue, {head.out, static_cast<int>(network_.classes), static_cast<int>(network_.label_classes),
                       head.output, head.output_gradient.first});
  if (settings_.training) {
    enqueue_backward(company);
  }
  enqueue_mark(queue, Moment::PassesDone);
  if (settings_.training) {
    order(updates_.get(), handover_, queue.stream);
  }
  enqueue_mark(queue, Moment::Ended);
}

void Trainer::enqueue_backward(Company company) const {
  Queue updates = engine_.queue;
  updates.stream = updates_.get();
  auto bucket = plan_.buckets.begin();
  for (auto layer = std::ssize(passes_) - 1; layer >= 0; --layer) {
    passes_[layer].backward();
    for (; bucket != plan_.buckets.end() && bucket->last_layer == layer; ++bucket) {
      order(device_.stream(), handover_, updates.stream);
      if (company == Company::Group) {
        std::byte* gradients = weights_.gradients(*bucket);
        const Element element = weights_.store(bucket->wide).element;
        enqueue_hash(updates, gradients, bytes_of(element, bucket->count), &updates.state->results_hash);
        group_->enqueue_mean(gradients, element, bucket->count, updates.stream);
        enqueue_hash(updates, gradients, bytes_of(element, bucket->count), &updates.state->weights_hash);
      }
      weights_.enqueue_update(updates, *bucket);
    }
  }
}

/// float16 loses small gradients unless the loss is scaled up. The scale is the largest that leaves room to
/// spare.
void Trainer::find_loss_scale() {
  constexpr int room = 3;
  constexpr int largest = 15;
  constexpr int smallest = -12;
  for (own_scale_exponent_ = largest; own_scale_exponent_ > smallest; own_scale_exponent_ -= room) {
    Trainer::start_round(Company::Alone);
    Trainer::step(1);
    if (read_state().overflowed == 0) {
      break;
    }
  }
  own_scale_exponent_ -= room;
}

void Trainer::join(const Communicator& group) {
  group_ = &group;
  std::int64_t negated = -own_scale_exponent_;
  group.maximum({&negated, 1});
  group_scale_exponent_ = -negated;
  // NCCL connects its peers on first use.
  start_round(Company::Group);
  enqueue_step(Company::Group, true);
  group.synchronize();
  step_in_group_ = gpu::capture_graph(device_.stream(), [&] { enqueue_step(Company::Group, false); });
}

float Trainer::loss_scale() const {
  return std::exp2f(company_ == Company::Group ? group_scale_exponent_ : own_scale_exponent_);
}

void Trainer::start_round(Company company) {
  company_ = company;
  const Queue& queue = engine_.queue;
  const StepState state{
      .seed = settings_.seed,
      .first_sample = company == Company::Group ? group_->members().front().rank * network_.batch() : 0,
      .loss_scale = loss_scale()};
  gpu::check(cudaMemcpyAsync(queue.state, &state, sizeof state, cudaMemcpyHostToDevice, queue.stream),
             "a copy");
  if (std::exchange(first_sample_, state.first_sample) != state.first_sample) {
    enqueue_input(queue, network_.values[input_value], network_.input_channels, address(input_value));
    gpu::check(cudaMemcpyAsync(host_input_.get(), address(input_value), plan_.blocks[input_value].bytes,
                               cudaMemcpyDeviceToHost, queue.stream),
               "copying the input");
  }
  if (settings_.training) {
    gpu::launch(start_, queue.stream);
  }
}

std::vector<StepReport> Trainer::step(int count) {
  const bool in_group = company_ == Company::Group;
  if (in_group) {
    // The ranks start level: the first step would otherwise hold the wait for the last to come.
    group_->mean(0);
  }
  for (int i = 0; i < count; ++i) {
    gpu::launch(in_group ? step_in_group_ : step_alone_, device_.stream());
  }
  if (in_group) {
    group_->synchronize();
  }
  const StepState state = read_state();
  device_.context().progress();
  const auto records = std::span(state.records).subspan(state.step - count, count);
  std::vector<std::int64_t> slowest;
  for (const StepRecord& record : records) {
    slowest.push_back(record.ended - record.began);
  }
  if (in_group) {
    group_->maximum(slowest);
  }
  std::vector<StepReport> reports;
  for (const StepRecord& record : records) {
    using std::chrono::nanoseconds;
    reports.push_back({nanoseconds(record.passes_done - record.began),
                       nanoseconds(record.ended - record.passes_done), nanoseconds(slowest[reports.size()]),
                       record.loss_sum * loss_unit / network_.batch(), record.first_logits_mean,
                       record.results_hash, record.weights_hash});
  }
  return reports;
}

RoundEnd Trainer::end_round() {
  const gpu::Buffer& values = weights_.store(false).values;
  device_.context().before_check(values.data(), values.bytes());
  // In inference a changed weight shows in the logits.
  if (settings_.training) {
    weights_.enqueue_hashes(engine_.queue);
  }
  const StepState state = read_state();
  return {state.results_hash, state.weights_hash, state.overflowed != 0};
}

StepState Trainer::read_state() const {
  gpu::synchronize(device_.stream());
  StepState state;
  gpu::check(cudaMemcpy(&state, engine_.queue.state, sizeof state, cudaMemcpyDeviceToHost), "a copy");
  return state;
}

}  // namespace sb::training
