#include "benchmarks/training/kernels/fp8.hpp"
#include "benchmarks/training/kernels/pointwise.hpp"
#include "benchmarks/training/memory_plan.hpp"
#include "benchmarks/training/row_product.hpp"
#include "core/error.hpp"

namespace sb::training {
namespace {

void enqueue_bias_gradient(const Queue& queue, const Site& site) {
  if (site.weight(1) != nullptr) {
    enqueue_column_sums(queue, site.out.rows(), site.out.channels, site.output_gradient.first,
                        site.weight_gradient(1));
  }
}

Passes plain_passes(const Site& site, const Engine& engine) {
  const Queue& queue = engine.queue;
  const MatmulOperand input = by_rows(queue.element, site.in.rows(), site.in.channels);
  const MatmulOperand matrix = by_rows(queue.element, site.out.channels, site.in.channels);
  const MatmulOperand output = by_rows(queue.element, site.out.rows(), site.out.channels);
  const RowProduct to_output(engine,
                             {.a = input, .b = transposed(matrix), .output = output, .bias = site.weight(1)});
  Passes passes{[=] { to_output(site.input, site.weight(0), site.output); }};
  if (engine.settings.training) {
    const RowProduct to_matrix(engine, {transposed(output), input, matrix});
    const RowProduct to_input(engine, {output, matrix, input});
    passes.backward = [=] {
      enqueue_bias_gradient(queue, site);
      to_matrix(site.output_gradient.first, site.input, site.weight_gradient(0));
      to_input(site.output_gradient.first, site.weight(0), site.input_gradient, site.accumulates);
    };
  }
  return passes;
}

MatmulOperand plain_operand(const Fp8Matrix& matrix) {
  MatmulOperand operand = by_rows(matrix.element, matrix.rows, matrix.columns);
  operand.scale = matrix.scale;
  return operand;
}

MatmulOperand turned_operand(Fp8Matrix matrix) {
  std::swap(matrix.rows, matrix.columns);
  return plain_operand(matrix);
}

/// Only what the backward pass reads is saved in training, and only the matrix in inference.
Passes fp8_passes(const Site& site, const Engine& engine) {
  constexpr int fp8_multiple = 16;
  const std::int64_t rows = site.in.rows();
  if (rows % fp8_multiple != 0 || site.in.channels % fp8_multiple != 0 ||
      site.out.channels % fp8_multiple != 0) {
    throw Unavailable("fp8 needs the model's widths, and batch_size times seq_len, to be multiples of 16");
  }
  const Queue& queue = engine.queue;
  const bool training = engine.settings.training;
  auto* scratch = static_cast<std::byte*>(queue.scratch);
  auto* scales = reinterpret_cast<Fp8Scale*>(site.saved);
  std::byte* saved = site.saved + block_alignment;
  const std::int64_t matrix_bytes = site.in.channels * site.out.channels;
  const Fp8Matrix matrix{site.out.channels,          site.in.channels,          Element::E4m3, scales,
                         training ? scratch : saved, training ? saved : nullptr};
  const Fp8Matrix input{rows,       site.in.channels,       Element::E4m3,
                        scales + 1, scratch + matrix_bytes, training ? saved + matrix_bytes : nullptr};
  const auto product = [&](const MatmulOperand& left, const MatmulOperand& right, const void* bias,
                           bool forward) {
    return RowProduct(engine, {.a = left,
                               .b = transposed(right),
                               .output = by_rows(queue.element, left.columns, right.columns),
                               .fast_accumulation = forward,
                               .bias = bias});
  };

  const RowProduct to_output = product(plain_operand(input), plain_operand(matrix), site.weight(1), true);
  Passes passes{.forward =
                    [=] {
                      enqueue_quantise(queue, site.input, input);
                      to_output(input.plain, matrix.plain, site.output);
                    },
                .prepare = [=] { enqueue_quantise(queue, site.weight(0), matrix); }};
  if (training) {
    const Fp8Matrix gradient{rows,       site.out.channels, *engine.settings.precision.fp8_gradients,
                             scales + 2, scratch,           scratch + site.out.count()};
    const RowProduct to_matrix = product(turned_operand(gradient), turned_operand(input), nullptr, false);
    const RowProduct to_input = product(plain_operand(gradient), turned_operand(matrix), nullptr, false);
    passes.backward = [=] {
      enqueue_bias_gradient(queue, site);
      enqueue_quantise(queue, site.output_gradient.first, gradient);
      to_matrix(gradient.transposed, input.transposed, site.weight_gradient(0));
      to_input(gradient.plain, matrix.transposed, site.input_gradient, site.accumulates);
    };
  }
  return passes;
}

}  // namespace

Passes passes_of(const Linear& linear, const Site& site, Engine& engine) {
  return runs_in_fp8(linear, engine.settings) ? fp8_passes(site, engine) : plain_passes(site, engine);
}

}  // namespace sb::training
