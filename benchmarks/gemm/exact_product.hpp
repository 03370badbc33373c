#pragma once

#include <string>

#include "benchmarks/gemm/formats.hpp"
#include "benchmarks/gemm/product_kernels.hpp"
#include "benchmarks/gemm/shapes.hpp"
#include "gpu/device.hpp"

namespace sb {

/// A product of column-major matrices, in BLAS's terms.
struct Product {
  GemmFormat format;
  Shape shape;
  bool transpose_a = true;
  bool transpose_b = false;
  bool complex = false;
  std::uint64_t seed = 1;
  /// Draws the most power. The GPU's power controller then swings the clock for seconds, so this is for
  /// burn-in and not for a quick figure.
  bool dense = false;

  /// In the layout for which the format's units have their fastest kernels.
  static Product fastest(const GemmFormat& format, const Shape& shape) {
    const bool plain = format.units == Units::CudaCores;
    return {.format = format, .shape = shape, .transpose_a = !plain, .transpose_b = plain};
  }

  std::int64_t a_leading() const { return transpose_a ? shape.k : shape.m; }
  std::int64_t b_leading() const { return transpose_b ? shape.n : shape.k; }
};

/// Random inputs of small integers, and the output of their product. They load the chip almost as real data
/// does, and every correct way of multiplying them gives exactly the same result.
class ExactProduct {
 public:
  /// The output starts poisoned.
  ExactProduct(gpu::Device& device, const Product& product);

  const Product& product() const { return product_; }
  template <class Number = void>
  Number* a() const {
    return a_.data<Number>();
  }
  template <class Number = void>
  Number* b() const {
    return b_.data<Number>();
  }
  const gpu::Buffer& output() const { return output_; }
  Workload workload() const;

  void poison_output() const;
  /// Checks that the output is `scale` times the product, and reports wrong data in `what` if not.
  bool verify(const std::string& what, int scale = 1) const { return verify(what, output_.data(), scale); }
  /// The same for a copy of the output.
  bool verify(const std::string& what, void* output, int scale) const;

 private:
  gpu::Device& device_;
  Product product_;
  Factor a_factor_;
  Factor b_factor_;
  gpu::Buffer a_;
  gpu::Buffer b_;
  gpu::Buffer output_;
  gpu::Buffer check_workspace_;
};

/// In a second, at the top clock. Unset for a GPU whose units are not known here.
std::optional<double> peak_operations(const gpu::Device& device, const GemmFormat& format);

}  // namespace sb
