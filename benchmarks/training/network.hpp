#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "benchmarks/training/shape.hpp"

// A model as a list of layers. It needs no GPU: sizes, arithmetic and memory are worked out from it.
namespace sb::training {

/// A matrix, padded with zeros that stay zero. A filter has a row for each output channel and tap.
struct Weight {
  std::string name;
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  Distribution start;
  /// Kept in float32 whatever the precision, as those of batch norms are.
  bool wide = false;
  std::int64_t padded_rows = rows;
  std::int64_t padded_columns = round_up(columns, granule);

  std::int64_t stored() const { return padded_rows * padded_columns; }
};

/// Looks up each token. Weights: the vocabulary, then optionally positions, then optionally token types.
struct Embedding {};

/// Weights: the matrix, with a row for each output, then optionally a bias.
struct Linear {
  /// The inner products of a transformer's blocks, which fp8 training does in 8 bits.
  bool takes_fp8 = false;
};

/// Weights: the filter, then optionally a bias, which is followed by a ReLU.
struct Convolution {
  Window window;
};

/// Over each row. Weights: the scale, then, unless it is an RMS norm, the shift.
struct LayerNorm {
  float epsilon = 0;
};

/// Over each channel; then a second input is added, if there is one. Weights: scale, shift.
struct BatchNorm {
  bool relu = false;
};

/// dropout(function(input + bias)), plus a second input if there is one. Weights: optionally the bias.
struct Pointwise {
  Function function = Function::Identity;
  float dropout = 0;
};

/// SiLU of the first half of the channels, times the second half.
struct SwiGlu {};

/// Its input holds the heads of the queries, then of the keys, then of the values.
struct Attention {
  int heads = 1;
  int key_value_heads = 1;
  bool causal = false;
  /// Queries and keys are turned by their position first.
  bool rotary = false;
  float dropout = 0;
};

struct MaxPool {
  Window window;
};

/// Pools the first `extent` pixels each way to `size`, as PyTorch's adaptive pooling does.
struct AveragePool {
  int extent = 1;
  int size = 1;
};

/// Joins the channels of two inputs.
struct Concatenation {};

/// One position of each sequence. Its input may be [sample][position] or [position][sample].
struct Pick {
  std::int64_t position = 0;
};

/// Its output is one image, with a row for each position and a column for each sample.
/// Weights, for each layer and direction: the input's matrix and the state's; then, likewise, their biases.
struct Lstm {
  int layers = 1;
  bool bidirectional = false;
};

using Operation = std::variant<Embedding, Linear, Convolution, LayerNorm, BatchNorm, Pointwise, SwiGlu,
                               Attention, MaxPool, AveragePool, Concatenation, Pick, Lstm>;

/// An index into Network::values. Layer n gives value n + 1.
using ValueId = int;
inline constexpr ValueId input_value = 0;

struct Layer {
  Operation operation;
  std::vector<ValueId> inputs;
  /// Indexes into Network::weights.
  std::vector<int> weights;
};

/// The last value holds the logits.
struct Network {
  std::vector<Shape> values;
  std::vector<Weight> weights;
  std::vector<Layer> layers;
  Optimiser optimiser = Optimiser::Nesterov;
  /// Channels of the input that are not padding. 0 where the input is tokens.
  std::int64_t input_channels = 0;
  /// Logits that are not padding, and how many of them occur as labels.
  std::int64_t classes = 0;
  std::int64_t label_classes = 0;

  /// Appends a layer, and gives its output. Throws InputError if that is too large to index.
  ValueId add(Operation operation, std::vector<ValueId> inputs, Shape output, std::vector<Weight> own = {});
  /// A linear layer on all of a position's channels, with its bias unless `bias` is unset.
  ValueId add_linear(const std::string& name, ValueId input, std::int64_t outputs, Distribution matrix,
                     std::optional<Distribution> bias, Linear linear = {});
  /// The last layer, which gives the logits.
  void add_head(const std::string& name, ValueId input, std::int64_t outputs);

  std::int64_t batch() const { return values.front().batch; }
  std::int64_t parameter_count() const;
  /// Of products, convolutions and attention, where a multiply-add is two.
  double operations(bool training) const;
};

/// What PyTorch starts a linear or recurrent layer with.
Distribution by_fan_in(std::int64_t inputs);

}  // namespace sb::training
