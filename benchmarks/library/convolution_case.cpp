#include "benchmarks/library/convolution_case.hpp"

#include <fmt/core.h>

#include <utility>

#include "benchmarks/library/library_case.hpp"

namespace sb {
namespace {

constexpr int largest_size = 1 << 15;
constexpr std::size_t most_elements = INT32_MAX;

template <std::size_t Count>
std::array<int, Count> numbers(const yaml::Node& node, int minimum, int maximum = largest_size) {
  const std::vector<yaml::Node> items = node.items();
  if (items.size() != Count) {
    node.fail(fmt::format("needs {} numbers: convolutions have two dimensions here", Count));
  }
  std::array<int, Count> values{};
  for (std::size_t i = 0; i < Count; ++i) {
    values[i] = static_cast<int>(items[i].integer(minimum, maximum));
  }
  return values;
}

Tensor read_tensor(const yaml::Node& sizes, const yaml::Node* strides) {
  Tensor tensor{numbers<4>(sizes, 1)};
  if (tensor.count() <= most_elements) {
    const auto [images, channels, rows, columns] = tensor.sizes;
    tensor.strides = strides != nullptr ? numbers<4>(*strides, 1, INT32_MAX)
                                        : std::array{channels * rows * columns, rows * columns, columns, 1};
  }
  if (tensor.count() > most_elements || tensor.extent() > most_elements) {
    sizes.fail("spans more elements than cuDNN takes");
  }
  return tensor;
}

/// cuDNN's numbers: 0 is float, 2 is half.
bool is_half(const yaml::Node& type) {
  if (type.integer(0, 2) == 1) {
    type.fail("is 0 for float or 2 for half");
  }
  return type.integer(0, 2) == 2;
}

void check_sizes_agree(const yaml::Node& node, const Convolution& c) {
  std::array<int, 4> expected = {c.x.sizes[0], c.w.sizes[0]};
  for (int axis = 0; axis < 2; ++axis) {
    const int reach = (c.w.sizes[2 + axis] - 1) * c.dilation[axis] + 1;
    expected[2 + axis] = (c.x.sizes[2 + axis] + 2 * c.padding[axis] - reach) / c.stride[axis] + 1;
  }
  if (c.y.sizes != expected || c.w.sizes[1] != c.x.sizes[1]) {
    node.fail("inputDims, filterDims and outputDims do not fit one another");
  }
}

}  // namespace

ConvolutionCase parse_convolution_case(std::string_view text) {
  const yaml::Node node = parse_case(text);
  node.allow_only({"name", "algo", "inputDims", "inputStride", "inputType", "outputDims", "outputStride",
                   "convType", "tensorOp", "arrayLength", "padA", "filterStrideA", "dilationA", "filterDims",
                   "mode"});
  Convolution convolution{.pass = static_cast<Pass>(node.at("name").choice(
                              "function", {"cudnnConvolutionForward", "cudnnConvolutionBackwardData",
                                           "cudnnConvolutionBackwardFilter"})),
                          .x = read_tensor(node.at("inputDims"), &node.at("inputStride")),
                          .w = read_tensor(node.at("filterDims"), nullptr),
                          .y = read_tensor(node.at("outputDims"), &node.at("outputStride")),
                          .padding = numbers<2>(node.at("padA"), 0),
                          .stride = numbers<2>(node.at("filterStrideA"), 1),
                          .dilation = numbers<2>(node.at("dilationA"), 1),
                          .mirrored = node.at("mode").integer(0, 1) == 0};
  if (convolution.pass == Pass::BackwardData) {
    std::swap(convolution.x, convolution.y);
  }
  check_sizes_agree(node, convolution);
  ConvolutionCase parsed{case_name(node), convolution, is_half(node.at("inputType")),
                         is_half(node.at("convType")), node.at("tensorOp").flag()};
  if (const yaml::Node* algorithm = node.find("algo")) {
    parsed.algorithm = static_cast<int>(algorithm->integer(0, 7));
  }
  return parsed;
}

std::vector<std::string> default_convolution_cases() {
  struct Layer {
    int inputs;
    int outputs;
    int filter;
  };
  const auto tensor = [](const char* role, int channels) {
    return fmt::format("{0}Dims: [32, {1}, 14, 14], {0}Stride: [{2}, 196, 14, 1]", role, channels,
                       channels * 196);
  };
  std::vector<std::string> cases;
  // Each pass has its own algorithm for the first layer in float; all else uses number 1.
  for (const auto& [pass, first_algorithm] :
       {std::pair{"BackwardFilter", 0}, {"BackwardData", 4}, {"Forward", 6}}) {
    for (const auto& [inputs, outputs, filter] :
         {Layer{128, 32, 3}, Layer{256, 1024, 1}, Layer{512, 512, 3}}) {
      for (const bool half : {false, true}) {
        const bool reversed = std::string_view(pass) == "BackwardData";
        cases.push_back(fmt::format(
            "{{name: cudnnConvolution{0}, algo: {1}, {2}, {3}, filterDims: [{4}, {5}, {6}, {6}], padA: [{7}, "
            "{7}], inputType: {8}, "
            "tensorOp: {9}, convType: 0, arrayLength: 2, filterStrideA: [1, 1], dilationA: [1, 1], mode: 1}}",
            pass, inputs == 128 && !half ? first_algorithm : 1, tensor("input", reversed ? outputs : inputs),
            tensor("output", reversed ? inputs : outputs), outputs, inputs, filter, filter / 2, half ? 2 : 0,
            half));
      }
    }
  }
  return cases;
}

}  // namespace sb
