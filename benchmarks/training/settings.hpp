#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/element.hpp"

namespace sb::training {

struct Precision {
  /// As configs and as metrics write it.
  std::string_view name;
  std::string_view metric_prefix;
  /// Of weights, activations and gradients.
  Element element;
  /// Set for fp8: the format in which gradients enter products. Weights and activations enter as E4M3.
  std::optional<Element> fp8_gradients;
};

/// Null for one that no model runs in.
const Precision* find_precision(std::string_view name);

/// How one model is run.
struct Settings {
  Precision precision;
  bool training = true;
  /// Whether float32 products may round their inputs to TF32.
  bool tf32 = true;
  bool copies_input = true;
  std::uint64_t seed = 0;
  float learning_rate = 1e-5F;
  /// No layer's output gives up its memory, so that all can be read after a step.
  bool keeps_values = false;

  Element element() const { return precision.element; }
};

/// What the optimiser keeps its averages in. They are too small for float16's range.
constexpr Element moment_element(Element weights) {
  return weights == Element::F32 ? Element::F32 : Element::Bf16;
}

}  // namespace sb::training
