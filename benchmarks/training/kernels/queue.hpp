#pragma once

#include <cuda_runtime_api.h>

#include "benchmarks/training/shape.hpp"
#include "benchmarks/training/step_state.hpp"
#include "core/element.hpp"

namespace sb::training {

/// What every kernel is launched with.
struct Queue {
  /// F32, F16 or Bf16.
  Element element = Element::F32;
  cudaStream_t stream = nullptr;
  int sm_count = 0;
  void* scratch = nullptr;
  StepState* state = nullptr;
};

/// The sum of one or two tensors.
struct Gradient {
  void* first = nullptr;
  const void* second = nullptr;
};

struct Dropout {
  float share = 0;
  /// Each layer drops other elements.
  int layer = 0;
};

}  // namespace sb::training
