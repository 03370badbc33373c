#include "benchmarks/training/memory_plan.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace sb::training {
namespace {

constexpr std::int64_t float_bytes = sizeof(float);

/// What a layer asks of memory.
struct Needs {
  /// Whether its backward pass reads these.
  bool input = false;
  bool output = false;
  std::int64_t saved = 0;
  std::int64_t scratch = 0;
  bool takes_two_parts = false;
};

struct NeedsOf {
  const Settings& settings;
  const Layer& layer;
  Shape in;
  Shape out;

  std::int64_t in_training(std::int64_t bytes) const { return settings.training ? bytes : 0; }

  Needs operator()(const Embedding& /*embedding*/) const {
    return {.scratch = std::max<std::int64_t>(token_range, out.height) * out.channels * float_bytes};
  }
  Needs operator()(const Linear& linear) const {
    if (!runs_in_fp8(linear, settings)) {
      return {.input = true};
    }
    // Saved: scales, the matrix, and the input. Scratch: those two again, or the gradient twice.
    const std::int64_t matrix = in.channels * out.channels;
    return {.saved = block_alignment + matrix + in_training(in.count()),
            .scratch = std::max(matrix + in.count(), in_training(2 * out.count()))};
  }
  Needs operator()(const Convolution& /*convolution*/) const {
    return {.input = true, .output = layer.weights.size() > 1};
  }
  Needs operator()(const LayerNorm& /*norm*/) const {
    return {.input = true, .saved = in_training(2 * round_up(in.rows() * float_bytes, block_alignment))};
  }
  Needs operator()(const BatchNorm& /*norm*/) const {
    return {.input = true,
            .saved = 2 * in.channels * float_bytes + in_training(in.count() / granule),
            .takes_two_parts = true};
  }
  Needs operator()(const Pointwise& pointwise) const {
    const bool relu = pointwise.function == Function::Relu;
    return {
        .input = !relu && pointwise.function != Function::Identity, .output = relu, .takes_two_parts = true};
  }
  Needs operator()(const SwiGlu& /*gate*/) const { return {.input = true}; }
  Needs operator()(const Attention& attention) const {
    const std::int64_t one_a_query = in.rows() * attention.heads * float_bytes;
    if (has_fused_attention(settings)) {
      return {.input = true, .output = true, .saved = in_training(one_a_query)};
    }
    return {.input = true, .saved = in_training(one_a_query * in.height), .scratch = one_a_query * in.height};
  }
  Needs operator()(const MaxPool& /*pool*/) const {
    return {.saved = in_training(out.count()), .takes_two_parts = true};
  }
  Needs operator()(const AveragePool& /*pool*/) const { return {.takes_two_parts = true}; }
  Needs operator()(const Concatenation& /*join*/) const { return {.takes_two_parts = true}; }
  Needs operator()(const Pick& /*pick*/) const { return {}; }
  Needs operator()(const Lstm& /*stack*/) const {
    const auto bytes = static_cast<std::int64_t>(bytes_of(settings.element(), in.count()));
    return {.output = true, .saved = bytes, .scratch = bytes};
  }
};

class Planner {
 public:
  Planner(const Network& network, const Settings& settings) : network_(network), settings_(settings) {}

  MemoryPlan plan() {
    plan_forward();
    if (settings_.training) {
      plan_backward();
    }
    place_blocks();
    place_weights();
    plan_.total_bytes = plan_.block_bytes + plan_.scratch_bytes +
                        weight_bytes(settings_.element(), plan_.narrow_count) +
                        weight_bytes(Element::F32, plan_.wide_count);
    return std::move(plan_);
  }

 private:
  int backward_moment(int layer) const { return 2 * layer_count_ - layer; }

  BlockId add_block(std::size_t bytes, int first, int last) {
    plan_.blocks.push_back({bytes, first, last});
    return static_cast<BlockId>(plan_.blocks.size() - 1);
  }

  BlockId add_like(ValueId value, int moment) {
    return add_block(bytes_of(settings_.element(), network_.values[value].count()), moment, moment);
  }

  void keep(BlockId block, int moment) {
    plan_.blocks[block].last_moment = std::max(plan_.blocks[block].last_moment, moment);
  }

  void plan_forward() {
    const int end = backward_moment(0);
    const Element input = network_.input_channels == 0 ? Element::I32 : settings_.element();
    add_block(bytes_of(input, network_.values.front().count()), 0, end);
    for (int i = 0; i < layer_count_; ++i) {
      keep(add_like(i + 1, i), settings_.keeps_values ? end : i);
    }
    keep(layer_count_, layer_count_);
    plan_.scratch_bytes = partial_sum_bytes;
    for (int i = 0; i < layer_count_; ++i) {
      const Layer& layer = network_.layers[i];
      const Shape& out = network_.values[i + 1];
      const Needs& needs = needs_.emplace_back(
          std::visit(NeedsOf{settings_, layer, network_.values[layer.inputs.front()], out}, layer.operation));
      for (const ValueId value : layer.inputs) {
        keep(value, i);
      }
      LayerBlocks& blocks = plan_.layers.emplace_back();
      if (needs.saved > 0) {
        blocks.saved = settings_.training ? add_block(needs.saved, i, backward_moment(i))
                                          : add_block(needs.saved, 0, end);
      }
      plan_.scratch_bytes = std::max(
          {static_cast<std::int64_t>(plan_.scratch_bytes), needs.scratch, 2 * out.channels * float_bytes});
    }
  }

  void plan_backward() {
    std::vector<std::vector<BlockId>> gradients(network_.values.size());
    gradients.back() = {add_like(layer_count_, layer_count_)};
    for (int i = layer_count_ - 1; i >= 0; --i) {
      const int now = backward_moment(i);
      const Layer& layer = network_.layers[i];
      plan_.layers[i].output_gradient = gradients[i + 1];
      if (gradients[i + 1].size() > (needs_[i].takes_two_parts ? 2 : 1)) {
        throw std::logic_error("a layer's output has too many readers");
      }
      for (const BlockId part : gradients[i + 1]) {
        keep(part, now);
      }
      keep(layer.inputs.front(), needs_[i].input ? now : 0);
      keep(i + 1, needs_[i].output ? now : 0);
      for (const ValueId value : layer.inputs) {
        plan_.layers[i].input_gradients.push_back(value == input_value ? no_block
                                                                       : route(i, value, gradients[value]));
      }
    }
  }

  /// Chooses where a layer puts the gradient of `value`, which has the given parts so far.
  BlockId route(int index, ValueId value, std::vector<BlockId>& parts) {
    const Layer& layer = network_.layers[index];
    LayerBlocks& blocks = plan_.layers[index];
    if (std::holds_alternative<Linear>(layer.operation) && !parts.empty()) {
      blocks.accumulates = true;
      return parts.front();
    }
    const bool is_residual =
        value != layer.inputs.front() && !std::holds_alternative<Concatenation>(layer.operation);
    return parts.emplace_back(is_residual ? blocks.output_gradient.front()
                                          : add_like(value, backward_moment(index)));
  }

  /// Each block takes the lowest gap that is free when it is born.
  void place_blocks() {
    std::multimap<int, Block*> by_birth;
    for (Block& block : plan_.blocks) {
      by_birth.emplace(block.first_moment, &block);
    }
    std::vector<const Block*> alive;
    for (const auto& born : by_birth) {
      Block& block = *born.second;
      std::erase_if(alive, [&](const Block* other) { return other->last_moment < block.first_moment; });
      auto next = alive.begin();
      for (; next != alive.end() && block.offset + block.bytes > (*next)->offset; ++next) {
        block.offset = round_up(static_cast<std::int64_t>((*next)->offset + (*next)->bytes), block_alignment);
      }
      alive.insert(next, &block);
      plan_.block_bytes = std::max(plan_.block_bytes, block.offset + block.bytes);
    }
  }

  void place_weights() {
    std::vector<std::size_t> starts;
    for (const Layer& layer : network_.layers) {
      starts.push_back(plan_.narrow_count);
      for (const int index : layer.weights) {
        const Weight& weight = network_.weights[index];
        std::size_t& count = weight.wide ? plan_.wide_count : plan_.narrow_count;
        plan_.weight_offsets.push_back(count);
        count += weight.stored();
      }
      plan_.narrow_count = round_up(static_cast<std::int64_t>(plan_.narrow_count), block_alignment);
    }
    // As large as those of PyTorch's DistributedDataParallel.
    constexpr std::size_t bucket_bytes = 25 << 20;
    std::size_t end = plan_.narrow_count;
    for (int i = layer_count_ - 1; i >= 0 && end > 0; --i) {
      if (starts[i] == 0 || bytes_of(settings_.element(), end - starts[i]) >= bucket_bytes) {
        plan_.buckets.push_back({i, false, starts[i], end - starts[i]});
        end = starts[i];
      }
    }
    if (plan_.wide_count > 0) {
      plan_.buckets.push_back({0, true, 0, plan_.wide_count});
    }
  }

  std::size_t weight_bytes(Element element, std::size_t count) const {
    return settings_.training
               ? bytes_of(element, 2 * count) +
                     bytes_of(moment_element(element), moment_count(network_.optimiser) * count)
               : bytes_of(element, count);
  }

  const Network& network_;
  const Settings& settings_;
  int layer_count_ = static_cast<int>(network_.layers.size());
  std::vector<Needs> needs_;
  MemoryPlan plan_;
};

}  // namespace

MemoryPlan plan_memory(const Network& network, const Settings& settings) {
  return Planner(network, settings).plan();
}

int moment_count(Optimiser optimiser) {
  return optimiser == Optimiser::AdamW ? 2 : 1;
}

bool runs_in_fp8(const Linear& linear, const Settings& settings) {
  return linear.takes_fp8 && settings.precision.fp8_gradients;
}

bool has_fused_attention(const Settings& settings) {
  return settings.element() != Element::F32;
}

}  // namespace sb::training
