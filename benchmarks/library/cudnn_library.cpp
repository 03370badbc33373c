#include "benchmarks/library/cudnn_library.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "gpu/cuda.hpp"

namespace sb::cudnn {

const SharedLibrary& library() {
  static const SharedLibrary opened(fmt::format("libcudnn.so.{}", CUDNN_MAJOR));
  return opened;
}

void fail(const std::string& cause) {
  gpu::check(cudaDeviceSynchronize(), cause);
  throw Unavailable(cause);
}

void check(cudnnStatus_t status) {
  if (status != CUDNN_STATUS_SUCCESS) {
    fail(fmt::format("cuDNN gave {}", SB_CUDNN(cudnnGetErrorString)(status)));
  }
}

Handle<cudnnTensorStruct> make_tensor_layout() {
  return make(SB_CUDNN(cudnnCreateTensorDescriptor), SB_CUDNN(cudnnDestroyTensorDescriptor));
}

Handle<cudnnContext> start(cudaStream_t stream) {
  Handle<cudnnContext> handle = make(SB_CUDNN(cudnnCreate), SB_CUDNN(cudnnDestroy));
  check(SB_CUDNN(cudnnSetStream)(handle.get(), stream));
  return handle;
}

}  // namespace sb::cudnn
