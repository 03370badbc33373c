#pragma once

#include <cudnn.h>

#include <memory>

#include "probe/shared_library.hpp"

#define SB_CUDNN(function) SB_SHARED_FUNCTION(sb::cudnn::library(), function)

// cuDNN, opened when first needed.
namespace sb::cudnn {

const SharedLibrary& library();

/// Throws Fault if the GPU has failed, and else Unavailable.
[[noreturn]] void fail(const std::string& cause);
void check(cudnnStatus_t status);

template <class Object>
using Handle = std::unique_ptr<Object, cudnnStatus_t (*)(Object*)>;

template <class Object>
Handle<Object> make(cudnnStatus_t (*create)(Object**), cudnnStatus_t (*destroy)(Object*)) {
  Object* object = nullptr;
  check(create(&object));
  return {object, destroy};
}

Handle<cudnnTensorStruct> make_tensor_layout();

/// For one thread at a time.
Handle<cudnnContext> start(cudaStream_t stream);

}  // namespace sb::cudnn
