#include "benchmarks/training/network.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "core/error.hpp"

namespace sb::training {
namespace {

double multiply_adds(const Network& network, const Layer& layer, const Shape& output) {
  const auto size = [&](std::size_t index) {
    const Weight& weight = network.weights[layer.weights[index]];
    return 1.0 * weight.rows * weight.columns;
  };
  if (std::holds_alternative<Linear>(layer.operation) ||
      std::holds_alternative<Convolution>(layer.operation)) {
    return output.rows() * size(0);
  }
  if (const auto* attention = std::get_if<Attention>(&layer.operation)) {
    return (attention->causal ? 1.0 : 2.0) * output.count() * output.height;
  }
  double total = 0;
  for (std::size_t i = 0; std::holds_alternative<Lstm>(layer.operation) && i < layer.weights.size() / 2;
       ++i) {
    total += output.rows() * size(i);
  }
  return total;
}

}  // namespace

Distribution by_fan_in(std::int64_t inputs) {
  return {.deviation = 1 / std::sqrt(3.0F * inputs)};
}

ValueId Network::add(Operation operation, std::vector<ValueId> inputs, Shape output,
                     std::vector<Weight> own) {
  if (output.rows() > most_rows) {
    throw InputError(fmt::format("a batch may hold at most {} pixels or positions", most_rows));
  }
  Layer layer{operation, std::move(inputs)};
  for (Weight& weight : own) {
    layer.weights.push_back(static_cast<int>(weights.size()));
    weights.push_back(std::move(weight));
  }
  layers.push_back(std::move(layer));
  values.push_back(output);
  return static_cast<ValueId>(layers.size());
}

ValueId Network::add_linear(const std::string& name, ValueId input, std::int64_t outputs, Distribution matrix,
                            std::optional<Distribution> bias, Linear linear) {
  Shape shape = values[input];
  const std::int64_t inputs = std::exchange(shape.channels, round_up(outputs, granule));
  std::vector<Weight> own = {{name + ".weight", outputs, inputs, matrix, false, shape.channels}};
  if (bias) {
    own.push_back({name + ".bias", 1, outputs, *bias});
  }
  return add(linear, {input}, shape, std::move(own));
}

void Network::add_head(const std::string& name, ValueId input, std::int64_t outputs) {
  const Distribution start = by_fan_in(values[input].channels);
  add_linear(name, input, outputs, start, start);
  classes = outputs;
}

std::int64_t Network::parameter_count() const {
  std::int64_t count = 0;
  for (const Weight& weight : weights) {
    count += weight.rows * weight.columns;
  }
  return count;
}

double Network::operations(bool training) const {
  double total = 0;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    // The backward pass has two products for each forward one, but the input needs no gradient.
    const bool is_first_filter = i == 0 && std::holds_alternative<Convolution>(layers[i].operation);
    const int training_passes = is_first_filter ? 2 : 3;
    total += 2 * (training ? training_passes : 1) * multiply_adds(*this, layers[i], values[i + 1]);
  }
  return total;
}

}  // namespace sb::training
