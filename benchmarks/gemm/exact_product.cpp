#include "benchmarks/gemm/exact_product.hpp"

#include "core/error.hpp"

namespace sb {
namespace {

/// Sums stay below 2048, the last integer that fp16 can count to, by a margin of eight standard deviations.
constexpr std::int64_t most_terms = 16384;

Product checked_size(const Product& product) {
  const auto& [m, n, k, batch] = product.shape;
  constexpr double beyond_any_memory = 0x1p42;
  if ((1.0 * m * k + 1.0 * n * k + 1.0 * m * n) * batch > beyond_any_memory) {
    throw Unavailable("the matrices do not fit in GPU memory");
  }
  return product;
}

Factor factor_of(const Product& product, bool is_a) {
  const auto& [m, n, k, batch] = product.shape;
  return {.lines = is_a ? m : n,
          .k = k,
          .batch = batch,
          .seed = 2 * product.seed + (is_a ? 0 : 1),
          .k_is_contiguous = is_a ? product.transpose_a : !product.transpose_b,
          .complex = product.complex,
          .thinning = is_a ? 1 : (k + most_terms - 1) / most_terms,
          .dense = product.dense};
}

}  // namespace

ExactProduct::ExactProduct(gpu::Device& device, const Product& product)
    : device_(device),
      product_(checked_size(product)),
      a_factor_(factor_of(product, true)),
      b_factor_(factor_of(product, false)),
      a_(bytes_of(product.format.a, a_factor_.numbers())),
      b_(bytes_of(product.format.b, b_factor_.numbers())),
      output_(bytes_of(product.format.output,
                       product.shape.m * product.shape.n * product.shape.batch * a_factor_.parts())),
      check_workspace_(check_workspace_bytes(a_factor_, b_factor_)) {
  fill_factor(a_factor_, product.format.a, a(), device.stream());
  fill_factor(b_factor_, product.format.b, b(), device.stream());
  poison_output();
}

Workload ExactProduct::workload() const {
  const auto& [m, n, k, batch] = product_.shape;
  Workload workload{.bytes = static_cast<double>(a_.bytes() + b_.bytes() + output_.bytes()),
                    .operations = (product_.complex ? 8.0 : 2.0) * m * n * k * batch};
  workload.peak = peak_operations(device_, product_.format);
  return workload;
}

std::optional<double> peak_operations(const gpu::Device& device, const GemmFormat& format) {
  const auto per_cycle = operations_per_cycle(format, device.capability());
  return per_cycle ? std::optional(*per_cycle * device.attribute(cudaDevAttrMultiProcessorCount) *
                                   device.top_clock_hz())
                   : std::nullopt;
}

void ExactProduct::poison_output() const {
  gpu::poison(output_.data(), output_.bytes(), device_.stream());
}

bool ExactProduct::verify(const std::string& what, void* output, int scale) const {
  return device_.verify(what, output, output_.bytes(), [&](gpu::Mismatches* tally) {
    check_product(a_factor_, b_factor_, scale, product_.format.output, output, check_workspace_.data(), tally,
                  device_.stream());
  });
}

}  // namespace sb
