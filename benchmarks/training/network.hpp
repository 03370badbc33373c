#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// A model as a list of layers. It needs no GPU: sizes, arithmetic and memory are worked out from it.
namespace sb::training {

/// Channels lie next to one another in memory. A sequence is a column: its positions are the height.
struct Shape {
  std::int64_t batch = 1;
  std::int64_t height = 1;
  std::int64_t width = 1;
  std::int64_t channels = 1;

  constexpr std::int64_t rows() const { return batch * height * width; }
  constexpr std::int64_t count() const { return rows() * channels; }
  auto operator<=>(const Shape&) const = default;
};

/// Kernels move this many elements at once, so channels and weights come in multiples of it.
inline constexpr int granule = 8;

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/// How a weight starts: evenly spread around a mean.
struct Distribution {
  float mean = 0;
  float deviation = 0;
};

/// A matrix, padded with zeros that stay zero. A filter has a row for each output channel and tap.
struct Weight {
  std::string name;
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  Distribution start;
  /// Kept in float32 whatever the precision, as those of normalisations are.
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

struct Window {
  int size = 1;
  int stride = 1;
  int padding = 0;

  constexpr std::int64_t output_size(std::int64_t input) const {
    return (input + 2 * padding - size + stride) / stride;
  }
  auto operator<=>(const Window&) const = default;
};

/// Weights: the filter.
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

enum class Function { Identity, Relu, Gelu, GeluTanh, Tanh };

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

/// Without a window, each output is the mean of its share of the input, as in PyTorch's adaptive pooling.
struct AveragePool {
  std::optional<Window> window;
};

/// Joins the channels of two inputs.
struct Concatenation {};

/// One position of each sequence.
struct Pick {
  std::int64_t position = 0;
};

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

enum class Optimiser { AdamW, Nesterov };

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

  /// Appends a layer, and gives its output.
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

/// Token ids lie below this.
inline constexpr int token_range = 128;

}  // namespace sb::training
