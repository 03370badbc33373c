#include "benchmarks/nccl/nccl_library.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "gpu/cuda.hpp"

namespace sb::nccl {

const SharedLibrary& library() {
  static const SharedLibrary opened("libnccl.so.2");
  return opened;
}

void check(ncclResult_t status, std::string_view action) {
  if (status == ncclSuccess) {
    return;
  }
  const std::string cause =
      fmt::format("{} failed in NCCL: {}. {}", action, SB_NCCL(ncclGetErrorString)(status),
                  SB_NCCL(ncclGetLastError)(nullptr));
  gpu::check(cudaGetLastError(), cause);
  throw Unavailable(cause);
}

}  // namespace sb::nccl
