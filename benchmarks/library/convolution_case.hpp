#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sb {

enum class Pass { Forward, BackwardData, BackwardFilter };

/// Four dimensions: images, channels, rows, columns; or for a filter, outputs, inputs, rows, columns.
struct Tensor {
  std::array<int, 4> sizes{};
  std::array<int, 4> strides{};

  constexpr std::size_t count() const { return std::size_t{1} * sizes[0] * sizes[1] * sizes[2] * sizes[3]; }
  /// Elements from the first to the last, gaps included.
  constexpr std::size_t extent() const {
    return offset({sizes[0] - 1, sizes[1] - 1, sizes[2] - 1, sizes[3] - 1}) + 1;
  }
  constexpr std::size_t offset(const std::array<int, 4>& at) const {
    return std::size_t{1} * at[0] * strides[0] + std::size_t{1} * at[1] * strides[1] +
           std::size_t{1} * at[2] * strides[2] + std::size_t{1} * at[3] * strides[3];
  }
};

/// y is x convolved with w. A backward pass takes a gradient in y's place and gives one in x's or w's.
struct Convolution {
  Pass pass = Pass::Forward;
  Tensor x;
  Tensor w;
  Tensor y;
  std::array<int, 2> padding{};
  std::array<int, 2> stride{};
  std::array<int, 2> dilation{};
  /// A true convolution mirrors the filter; a cross-correlation does not.
  bool mirrored = false;

  constexpr const Tensor& output() const {
    if (pass == Pass::Forward) {
      return y;
    }
    return pass == Pass::BackwardData ? x : w;
  }
  constexpr double multiply_adds() const { return 1.0 * y.count() * w.count() / w.sizes[0]; }
};

struct ConvolutionCase {
  std::string name;
  Convolution convolution;
  bool half_data = false;
  bool half_sums = false;
  bool tensor_cores = false;
  /// cuDNN's number for it.
  std::optional<int> algorithm;
};

/// Throws InputError.
ConvolutionCase parse_convolution_case(std::string_view text);
std::vector<std::string> default_convolution_cases();

}  // namespace sb
