#include <fmt/core.h>

#include "benchmarks/training/models.hpp"
#include "core/error.hpp"

namespace sb::training {

Network lstm(const Arguments& arguments) {
  const Lstm stack{static_cast<int>(arguments.integer("num_layers")), arguments.flag("bidirectional")};
  const std::int64_t hidden = arguments.integer("hidden_size");
  const std::int64_t outputs = (stack.bidirectional ? 2 : 1) * hidden;
  const Shape input{arguments.integer("batch_size"), arguments.integer("seq_len"), 1,
                    arguments.integer("input_size")};
  if (hidden % granule != 0) {
    throw InputError(fmt::format("hidden_size must be a multiple of {}", granule));
  }

  // In the order of cuDNN's weight space: all matrices, then all biases.
  std::vector<Weight> matrices;
  std::vector<Weight> biases;
  const Distribution start = by_fan_in(hidden);
  for (int layer = 0; layer < stack.layers; ++layer) {
    for (int direction = 0; direction <= static_cast<int>(stack.bidirectional); ++direction) {
      const std::string suffix = fmt::format("_l{}{}", layer, direction == 1 ? "_reverse" : "");
      matrices.push_back(
          {"lstm.weight_ih" + suffix, 4 * hidden, layer == 0 ? input.channels : outputs, start});
      matrices.push_back({"lstm.weight_hh" + suffix, 4 * hidden, hidden, start});
      biases.push_back({"lstm.bias_ih" + suffix, 1, 4 * hidden, start});
      biases.push_back({"lstm.bias_hh" + suffix, 1, 4 * hidden, start});
    }
  }
  matrices.insert(matrices.end(), biases.begin(), biases.end());

  Network network{.values = {{input.batch, input.height, 1, round_up(input.channels, granule)}},
                  .input_channels = input.channels,
                  .label_classes = arguments.integer("num_classes")};
  const ValueId states =
      network.add(stack, {input_value}, {1, input.height, input.batch, outputs}, std::move(matrices));
  network.add_head("head", network.add(Pick{input.height - 1}, {states}, {input.batch, 1, 1, outputs}),
                   network.label_classes);
  return network;
}

}  // namespace sb::training
