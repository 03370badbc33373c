// BERT, GPT-2 and Llama 2, with the vocabularies, dropout and starting values of their published configs.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "benchmarks/training/models.hpp"
#include "core/error.hpp"

namespace sb::training {
namespace {

struct Architecture {
  const char* name;
  int vocabulary;
  /// 0 where positions are rotary, not learned.
  int positions;
  /// It reads in both directions, normalises after each addition, and pools its first position.
  bool is_encoder;
  /// RMS norms, a gated feed-forward part, and no biases.
  bool is_gated;
  Function activation;
  float epsilon;
  float dropout;
};

constexpr std::array architectures = {
    Architecture{"bert", 30522, 512, true, false, Function::Gelu, 1e-12F, 0.1F},
    Architecture{"gpt2", 50257, 1024, false, false, Function::GeluTanh, 1e-5F, 0.1F},
    Architecture{"llama", 32000, 0, false, true, Function::Identity, 1e-5F, 0},
};

constexpr Distribution usual_start{.deviation = 0.02F};

class Builder {
 public:
  explicit Builder(const Arguments& arguments)
      : arguments_(arguments),
        style_(*std::ranges::find(architectures, arguments.text("architecture"), &Architecture::name)) {}

  Network build() {
    check_sizes();
    network_.values = {{arguments_.integer("batch_size"), length_}};
    ValueId x = embedding();
    for (int layer = 0; layer < layers_; ++layer) {
      x = block(fmt::format("layers.{}.attention", layer), x, &Builder::attention);
      x = block(fmt::format("layers.{}.feed_forward", layer), x, &Builder::feed_forward);
    }
    const Shape one_position{network_.batch(), 1, 1, hidden_};
    if (style_.is_encoder) {
      x = network_.add(Pick{0}, {x}, one_position);
      x = projection("pooler", x, hidden_, {Function::Tanh}, {});
    } else {
      x = network_.add(Pick{length_ - 1}, {norm("norm", x)}, one_position);
    }
    network_.label_classes = arguments_.integer("num_classes");
    network_.add_head("head", x, network_.label_classes);
    return std::move(network_);
  }

 private:
  void check_sizes() const {
    if (hidden_ % (std::int64_t{heads_} * granule) != 0 || inner_ % granule != 0) {
      throw InputError(fmt::format(
          "intermediate_size, and hidden_size over num_attention_heads, must be multiples of {}", granule));
    }
    if (heads_ % key_value_heads_ != 0) {
      throw InputError("num_attention_heads must be a multiple of num_key_value_heads");
    }
    if (style_.positions > 0 && length_ > style_.positions) {
      throw InputError(
          fmt::format("seq_len is {}, but {} has only {} positions", length_, style_.name, style_.positions));
    }
  }

  ValueId embedding() {
    std::vector<Weight> tables = {{"tokens", style_.vocabulary, hidden_, usual_start}};
    if (style_.positions > 0) {
      tables.push_back({"positions", style_.positions, hidden_, usual_start});
    }
    if (style_.is_encoder) {
      tables.push_back({"token_types", 2, hidden_, usual_start});
    }
    const Shape shape{network_.batch(), length_, 1, hidden_};
    ValueId x = network_.add(Embedding{}, {input_value}, shape, std::move(tables));
    x = style_.is_encoder ? norm("norm", x) : x;
    return network_.add(Pointwise{.dropout = style_.dropout}, {x}, shape);
  }

  ValueId norm(const std::string& name, ValueId x) {
    std::vector<Weight> own = {{name + ".weight", 1, hidden_, {.mean = 1}}};
    if (!style_.is_gated) {
      own.push_back({name + ".bias", 1, hidden_});
    }
    return network_.add(LayerNorm{style_.epsilon}, {x}, network_.values[x], std::move(own));
  }

  /// A product whose bias belongs to the pointwise layer after it, which sums its gradient on the way.
  ValueId projection(const std::string& name, ValueId x, std::int64_t outputs, Pointwise then,
                     std::vector<ValueId> residual, Linear linear = {}, Distribution start = usual_start) {
    x = network_.add_linear(name, x, outputs, start, std::nullopt, linear);
    residual.insert(residual.begin(), x);
    return network_.add(
        then, std::move(residual), network_.values[x],
        style_.is_gated ? std::vector<Weight>{} : std::vector<Weight>{{name + ".bias", 1, outputs}});
  }

  ValueId attention(const std::string& name, ValueId x) {
    const Shape shape = network_.values[x];
    x = network_.add_linear(name + ".in", x, hidden_ / heads_ * (heads_ + 2 * key_value_heads_), usual_start,
                            style_.is_gated ? std::nullopt : std::optional(Distribution{}), in_block);
    return network_.add(
        Attention{heads_, key_value_heads_, !style_.is_encoder, style_.positions == 0, style_.dropout}, {x},
        shape);
  }

  ValueId feed_forward(const std::string& name, ValueId x) {
    if (!style_.is_gated) {
      return projection(name + ".in", x, inner_, {style_.activation}, {}, in_block);
    }
    x = network_.add_linear(name + ".in", x, 2 * inner_, usual_start, std::nullopt, in_block);
    return network_.add(SwiGlu{}, {x}, {network_.batch(), length_, 1, inner_});
  }

  ValueId block(const std::string& name, ValueId x, ValueId (Builder::*body)(const std::string&, ValueId)) {
    const ValueId inner = (this->*body)(name, style_.is_encoder ? x : norm(name + ".norm", x));
    // GPT-2 starts smaller what adds to the residual stream.
    const float shrink = style_.is_encoder || style_.is_gated ? 1 : std::sqrt(2.0F * layers_);
    x = projection(name + ".out", inner, hidden_, {.dropout = style_.dropout}, {x}, in_block,
                   {.deviation = usual_start.deviation / shrink});
    return style_.is_encoder ? norm(name + ".norm", x) : x;
  }

  static constexpr Linear in_block{.takes_fp8 = true};

  const Arguments& arguments_;
  const Architecture& style_;
  std::int64_t length_ = arguments_.integer("seq_len");
  std::int64_t hidden_ = arguments_.integer("hidden_size");
  std::int64_t inner_ = arguments_.optional_integer("intermediate_size").value_or(4 * hidden_);
  int layers_ = static_cast<int>(arguments_.integer("num_hidden_layers"));
  int heads_ = static_cast<int>(arguments_.integer("num_attention_heads"));
  int key_value_heads_ =
      static_cast<int>(arguments_.optional_integer("num_key_value_heads").value_or(heads_));
  Network network_{.optimiser = Optimiser::AdamW};
};

}  // namespace

Network transformer(const Arguments& arguments) {
  return Builder(arguments).build();
}

}  // namespace sb::training
