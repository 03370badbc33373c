#include <cmath>

#include "benchmarks/training/kernels/attention.hpp"
#include "benchmarks/training/memory_plan.hpp"
#include "benchmarks/training/row_product.hpp"

namespace sb::training {
namespace {

/// Finds heads within the layer's tensors.
struct Heads {
  Attention attention;
  Element element;
  std::int64_t size;

  /// Also within the output.
  void* query(void* tensor, int head = 0) const {
    return static_cast<std::byte*>(tensor) + bytes_of(element, head * size);
  }
  /// These take the number of a query's head.
  void* key(void* tensor, int head = 0) const { return query(tensor, attention.heads + head / group()); }
  void* value(void* tensor, int head = 0) const {
    return query(key(tensor, head), attention.key_value_heads);
  }
  int group() const { return attention.heads / attention.key_value_heads; }
};

Passes fused_passes(Heads heads, const Site& site, Engine& engine) {
  // On these Blackwell GPUs cuDNN has no backward pass with dropout that always gives the same bits.
  if (engine.device.capability() / 10 == 10) {
    heads.attention.dropout = 0;
  }
  std::vector<const void*> tensors = {heads.query(site.input),
                                      heads.key(site.input),
                                      heads.value(site.input),
                                      site.output,
                                      site.saved,
                                      nullptr,
                                      nullptr};
  if (engine.settings.training && heads.attention.dropout > 0) {
    tensors[5] = &engine.queue.state->dropout_seed;
    // Far enough apart in the random sequence that no two layers meet.
    tensors[6] = engine.constant(std::vector{std::int64_t{site.index} << 32});
  }
  Passes passes{std::bind_front(engine.cudnn.attention(site.in, heads.attention), tensors)};
  if (engine.settings.training) {
    const int* lengths = engine.constant(std::vector(site.in.batch, static_cast<int>(site.in.height)));
    tensors.insert(tensors.end(),
                   {site.output_gradient.first, heads.query(site.input_gradient),
                    heads.key(site.input_gradient), heads.value(site.input_gradient), lengths, lengths});
    passes.backward = std::bind_front(engine.cudnn.attention_backward(site.in, heads.attention), tensors);
  }
  return passes;
}

/// Each product takes one head of every sample. Scores are [head][sample][query][key].
Passes unfused_passes(const Heads& heads, const Site& site, const Engine& engine) {
  const Queue& queue = engine.queue;
  const std::int64_t length = site.in.height;
  const int count = heads.attention.heads;
  const MatmulOperand head_in{Element::F32, heads.size, length, false, site.in.channels};
  const MatmulOperand head_out{Element::F32, heads.size, length, false, site.out.channels};
  const MatmulOperand square = by_rows(Element::F32, length, length);
  const auto product = [&](const MatmulOperand& left, const MatmulOperand& right,
                           const MatmulOperand& result) {
    // Heads of the scores start on any float.
    const std::uint32_t alignment = length % 2 == 0 ? 16 : sizeof(float);
    return RowProduct(
        engine, {.a = left, .b = right, .output = result, .batch = site.in.batch, .alignment = alignment});
  };
  const auto scores = [=](void* all, int head) {
    return static_cast<float*>(all) + head * site.in.rows() * length;
  };
  const bool training = engine.settings.training;
  const SoftmaxWork softmax{.rows = site.in.rows() * count,
                            .length = static_cast<int>(length),
                            .causal = heads.attention.causal,
                            .scale = 1 / std::sqrt(static_cast<float>(heads.size)),
                            .dropout = {training ? heads.attention.dropout : 0, site.index},
                            .probabilities = scores(training ? site.saved : queue.scratch, 0)};

  const RowProduct to_scores = product(head_in, transposed(head_in), square);
  const RowProduct to_output = product(square, head_in, head_out);
  const RowProduct from_output = product(head_out, transposed(head_in), square);
  const RowProduct to_queries = product(square, head_in, head_in);
  const RowProduct to_keys = product(transposed(square), head_in, head_in);
  const RowProduct to_values = product(transposed(square), head_out, head_in);
  return {[=] {
            for (int head = 0; head < count; ++head) {
              to_scores(heads.query(site.input, head), heads.key(site.input, head),
                        scores(queue.scratch, head));
            }
            enqueue_softmax(queue, softmax);
            for (int head = 0; head < count; ++head) {
              to_output(scores(queue.scratch, head), heads.value(site.input, head),
                        heads.query(site.output, head));
            }
          },
          [=] {
            void* gradient = site.output_gradient.first;
            for (int head = 0; head < count; ++head) {
              from_output(heads.query(gradient, head), heads.value(site.input, head),
                          scores(queue.scratch, head));
            }
            enqueue_softmax_backward(queue, softmax);
            for (int head = 0; head < count; ++head) {
              const float* by_score = scores(queue.scratch, head);
              const bool shared = head % heads.group() > 0;
              to_queries(by_score, heads.key(site.input, head), heads.query(site.input_gradient, head));
              to_keys(by_score, heads.query(site.input, head), heads.key(site.input_gradient, head), shared);
              to_values(scores(site.saved, head), heads.query(gradient, head),
                        heads.value(site.input_gradient, head), shared);
            }
          }};
}

}  // namespace

Passes passes_of(const Attention& attention, const Site& site, Engine& engine) {
  const Heads heads{attention, engine.queue.element, site.out.channels / attention.heads};
  Passes passes = has_fused_attention(engine.settings) ? fused_passes(heads, site, engine)
                                                       : unfused_passes(heads, site, engine);
  if (!attention.rotary) {
    return passes;
  }
  const auto rotate =
      std::bind_front(enqueue_rotation, engine.queue, site.in, attention.heads + attention.key_value_heads,
                      static_cast<int>(heads.size));
  return {[=] {
            rotate(false, site.input);
            passes.forward();
          },
          [=] {
            passes.backward();
            rotate(true, site.input_gradient);
          }};
}

}  // namespace sb::training
