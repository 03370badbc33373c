// ResNet, VGG and DenseNet as torchvision has them, with its names for the weights.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "benchmarks/training/models.hpp"
#include "core/error.hpp"

namespace sb::training {
namespace {

constexpr int imagenet_classes = 1000;
constexpr int colours = 3;
constexpr Window pointwise_window{1};
constexpr Window same_window{3, 1, 1};

class Builder {
 public:
  explicit Builder(const Arguments& arguments) {
    const std::int64_t size = arguments.integer("image_size");
    // Tensor cores take no fewer than four channels.
    network_ = {.values = {{arguments.integer("batch_size"), size, size, 4}},
                .input_channels = colours,
                .label_classes = arguments.integer("num_classes")};
  }

  Network finish() { return std::move(network_); }

  /// `inner` is the width of the first stage's bottlenecks; 0 for plain blocks.
  void resnet(const std::vector<int>& blocks, std::int64_t inner) {
    ValueId x = stem("conv1", "bn1", 64);
    for (std::size_t stage = 0; stage < blocks.size(); ++stage) {
      for (int block = 0; block < blocks[stage]; ++block) {
        x = residual_block(fmt::format("layer{}.{}.", stage + 1, block), x, (inner > 0 ? 256 : 64) << stage,
                           inner << stage, stage > 0 && block == 0 ? 2 : 1);
      }
    }
    network_.add_head("fc", average(x, 1), imagenet_classes);
  }

  void vgg(const std::vector<int>& convolutions, bool normalised) {
    ValueId x = input_value;
    int index = 0;
    for (std::size_t stage = 0; stage < convolutions.size(); ++stage, ++index) {
      for (int i = 0; i < convolutions[stage]; ++i, index += normalised ? 3 : 2) {
        const std::string name = fmt::format("features.{}", index);
        const int channels = std::min(64 << stage, 512);
        x = normalised ? norm(fmt::format("features.{}", index + 1),
                              {biased(name, convolution(name, x, channels, same_window), {})})
                       : convolution(name, x, channels, same_window, true);
      }
      x = max_pool(x, {2, 2});
    }
    x = average(x, 7);
    constexpr Distribution start{.deviation = 0.01F};
    for (const std::string name : {"classifier.0", "classifier.3"}) {
      x = biased(name, network_.add_linear(name, x, 4096, start, std::nullopt), {Function::Relu, 0.5F});
    }
    network_.add_head("classifier.6", x, imagenet_classes);
  }

  void densenet(const std::vector<int>& layers, std::int64_t growth) {
    by_inputs_ = true;
    ValueId x = stem("features.conv0", "features.norm0", 2 * growth);
    for (std::size_t block = 0; block < layers.size(); ++block) {
      if (block > 0) {
        const std::string name = fmt::format("features.transition{}.", block);
        x = convolution(name + "conv", norm(name + "norm", {x}), shape(x).channels / 2, pointwise_window);
        const Shape halved = slid(x, {2, 2});
        const int size = static_cast<int>(halved.height);
        x = network_.add(AveragePool{2 * size, size}, {x}, halved);
      }
      for (int layer = 0; layer < layers[block]; ++layer) {
        const std::string name = fmt::format("features.denseblock{}.denselayer{}.", block + 1, layer + 1);
        ValueId y = convolution(name + "conv1", norm(name + "norm1", {x}), 4 * growth, pointwise_window);
        y = convolution(name + "conv2", norm(name + "norm2", {y}), growth, same_window);
        Shape joined = shape(x);
        joined.channels += growth;
        x = network_.add(Concatenation{}, {x, y}, joined);
      }
    }
    network_.add_head("classifier", average(norm("features.norm5", {x}), 1), imagenet_classes);
  }

 private:
  Shape shape(ValueId x) const { return network_.values[x]; }

  Shape slid(ValueId x, const Window& window) const {
    Shape output = shape(x);
    output.height = output.width = window.output_size(output.height);
    if (output.height < 1) {
      throw InputError("image_size is too small for this model");
    }
    return output;
  }

  ValueId convolution(const std::string& name, ValueId x, std::int64_t channels, const Window& window,
                      bool bias_and_relu = false) {
    Shape output = slid(x, window);
    output.channels = channels;
    const std::int64_t taps = std::int64_t{window.size} * window.size;
    const std::int64_t inputs = x == input_value ? colours : shape(x).channels;
    const Distribution start{.deviation = std::sqrt(2.0F / (taps * (by_inputs_ ? inputs : channels)))};
    std::vector<Weight> own = {{name + ".weight", channels * taps, inputs, start}};
    own.front().padded_columns = shape(x).channels;
    if (bias_and_relu) {
      own.push_back({name + ".bias", 1, channels});
    }
    // Over single pixels it is a plain product.
    const bool is_product = window.size == 1 && window.stride == 1;
    return network_.add(is_product ? Operation(Linear{}) : Convolution{window}, {x}, output, std::move(own));
  }

  ValueId biased(const std::string& name, ValueId x, const Pointwise& then) {
    return network_.add(then, {x}, shape(x), {{name + ".bias", 1, shape(x).channels}});
  }

  ValueId norm(const std::string& name, const std::vector<ValueId>& inputs, bool relu = true) {
    const Shape output = shape(inputs.front());
    return network_.add(BatchNorm{relu}, inputs, output,
                        {{name + ".weight", 1, output.channels, {.mean = 1}, true},
                         {name + ".bias", 1, output.channels, {}, true}});
  }

  ValueId max_pool(ValueId x, const Window& window) {
    return network_.add(MaxPool{window}, {x}, slid(x, window));
  }

  /// Pools to `size` by `size` pixels, and makes them one row.
  ValueId average(ValueId x, int size) {
    return network_.add(AveragePool{static_cast<int>(shape(x).height), size}, {x},
                        {network_.batch(), 1, 1, shape(x).channels * size * size});
  }

  ValueId stem(const std::string& filter_name, const std::string& norm_name, std::int64_t channels) {
    return max_pool(norm(norm_name, {convolution(filter_name, input_value, channels, {7, 2, 3})}), {3, 2, 1});
  }

  ValueId residual_block(const std::string& name, ValueId x, std::int64_t channels, std::int64_t inner,
                         int stride) {
    ValueId y = inner > 0 ? convolution(name + "conv1", x, inner, pointwise_window)
                          : convolution(name + "conv1", x, channels, {3, stride, 1});
    y = norm(name + "bn1", {y});
    if (inner > 0) {
      y = norm(name + "bn2", {convolution(name + "conv2", y, inner, {3, stride, 1})});
      y = convolution(name + "conv3", y, channels, pointwise_window);
    } else {
      y = convolution(name + "conv2", y, channels, same_window);
    }
    if (stride > 1 || shape(x).channels != channels) {
      x = norm(name + "downsample.1", {convolution(name + "downsample.0", x, channels, {1, stride})}, false);
    }
    return norm(name + (inner > 0 ? "bn3" : "bn2"), {y, x});
  }

  Network network_;
  /// Filters start by their count of inputs, not of outputs.
  bool by_inputs_ = false;
};

struct Model {
  std::string name;
  std::function<void(Builder&)> build;
};

std::vector<Model> models() {
  const auto resnet = [](const std::vector<int>& blocks, int inner) {
    return [=](Builder& builder) { builder.resnet(blocks, inner); };
  };
  const auto densenet = [](const std::vector<int>& layers, int growth) {
    return [=](Builder& builder) { builder.densenet(layers, growth); };
  };
  std::vector<Model> all = {{"resnet18", resnet({2, 2, 2, 2}, 0)},
                            {"resnet34", resnet({3, 4, 6, 3}, 0)},
                            {"resnet50", resnet({3, 4, 6, 3}, 64)},
                            {"resnet101", resnet({3, 4, 23, 3}, 64)},
                            {"resnet152", resnet({3, 8, 36, 3}, 64)},
                            {"wide_resnet50_2", resnet({3, 4, 6, 3}, 128)},
                            {"wide_resnet101_2", resnet({3, 4, 23, 3}, 128)},
                            {"densenet121", densenet({6, 12, 24, 16}, 32)},
                            {"densenet161", densenet({6, 12, 36, 24}, 48)},
                            {"densenet169", densenet({6, 12, 32, 32}, 32)},
                            {"densenet201", densenet({6, 12, 48, 32}, 32)}};
  const std::map<std::string, std::vector<int>> vggs = {{"vgg11", {1, 1, 2, 2, 2}},
                                                        {"vgg13", {2, 2, 2, 2, 2}},
                                                        {"vgg16", {2, 2, 3, 3, 3}},
                                                        {"vgg19", {2, 2, 4, 4, 4}}};
  for (const auto& vgg : vggs) {
    all.push_back({vgg.first, [=](Builder& builder) { builder.vgg(vgg.second, false); }});
    all.push_back({vgg.first + "_bn", [=](Builder& builder) { builder.vgg(vgg.second, true); }});
  }
  return all;
}

}  // namespace

std::vector<std::string> cnn_names() {
  std::vector<std::string> names;
  std::ranges::transform(models(), std::back_inserter(names), &Model::name);
  return names;
}

Network cnn(const Arguments& arguments) {
  Builder builder(arguments);
  const std::vector<Model> all = models();
  std::ranges::find(all, arguments.text("model_type"), &Model::name)->build(builder);
  return builder.finish();
}

}  // namespace sb::training
