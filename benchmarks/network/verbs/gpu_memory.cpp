// The few driver calls are declared here, so that a build without the CUDA toolkit has GPU memory too.

#include <fmt/core.h>

#include <bit>

#include "benchmarks/network/verbs/memory.hpp"
#include "core/error.hpp"
#include "core/rounding.hpp"
#include "os/file_descriptor.hpp"

namespace sb::network {
namespace {

using DevicePointer = unsigned long long;

constexpr int attribute_sync_memops = 6;
constexpr int handle_type_dma_buf = 1;
/// Whole GPU pages of its own, which a DMA-BUF needs.
constexpr std::int64_t allocation_step = 2 << 20;

/// The arguments' types must be those of the driver's function.
template <class... Parameters>
int call(const char* name, Parameters... arguments) {
  static const SharedLibrary driver("libcuda.so.1");
  return reinterpret_cast<int (*)(Parameters...)>(driver.require(name))(arguments...);
}

template <class... Parameters>
void require(const char* name, Parameters... arguments) {
  if (const int status = call(name, arguments...)) {
    const char* text = nullptr;
    call("cuGetErrorString", status, &text);
    throw Unavailable(fmt::format("GPU memory cannot be used: {} failed ({})", name,
                                  text != nullptr ? text : std::to_string(status)));
  }
}

struct Allocation {
  explicit Allocation(std::size_t wanted)
      : bytes(round_up(static_cast<std::int64_t>(wanted), allocation_step)) {
    require("cuMemAlloc_v2", &start, bytes);
  }
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() { call("cuMemFree_v2", start); }

  std::size_t bytes;
  DevicePointer start = 0;
};

ibv_mr* register_dma_buf(ibv_pd* domain, const Allocation& memory, int access) {
  int number = -1;
  if (call("cuMemGetHandleForAddressRange", &number, memory.start, memory.bytes, handle_type_dma_buf, 0ULL) !=
      0) {
    return nullptr;
  }
  const os::FileDescriptor handle(number);
  return SB_VERBS(ibv_reg_dmabuf_mr)(domain, 0, memory.bytes, memory.start, handle.get(), access);
}

ibv_mr* register_allocation(ibv_pd* domain, const Allocation& memory, unsigned access) {
  // Without this, a copy to the GPU may return before an adapter can see its data.
  const unsigned on = 1;
  require("cuPointerSetAttribute", &on, attribute_sync_memops, memory.start);
  ibv_mr* region = SB_VERBS(ibv_reg_mr_iova2)(domain, std::bit_cast<void*>(memory.start), memory.bytes,
                                              memory.start, access);
  region = region != nullptr ? region : register_dma_buf(domain, memory, static_cast<int>(access));
  if (region == nullptr) {
    throw Unavailable(
        "GPU memory cannot be registered: it needs the nvidia-peermem module or DMA-BUF support");
  }
  return region;
}

class GpuMemory final : public Memory {
 public:
  GpuMemory(ibv_pd* domain, std::size_t bytes, unsigned access)
      : memory_(bytes), region_(register_allocation(domain, memory_, access), SB_VERBS(ibv_dereg_mr)) {}

  const ibv_mr& region() const override { return *region_; }
  std::uint64_t address() const override { return memory_.start; }
  std::byte* on_host() const override { return nullptr; }

  void write(std::size_t offset, std::span<const std::byte> data) override {
    require("cuMemcpyHtoD_v2", memory_.start + offset, data.data(), data.size());
  }

  void read(std::size_t offset, std::span<std::byte> data) const override {
    require("cuMemcpyDtoH_v2", data.data(), memory_.start + offset, data.size());
  }

 private:
  Allocation memory_;
  Owned<ibv_mr> region_;
};

}  // namespace

CudaDevice::CudaDevice(int ordinal) {
  require("cuInit", 0U);
  require("cuDeviceGet", &device_, ordinal);
  require("cuDevicePrimaryCtxRetain", &context_, device_);
}

CudaDevice::~CudaDevice() {
  call("cuDevicePrimaryCtxRelease_v2", device_);
}

std::unique_ptr<Memory> CudaDevice::register_memory(ibv_pd* domain, std::size_t bytes,
                                                    unsigned access) const {
  require("cuCtxSetCurrent", context_);
  return std::make_unique<GpuMemory>(domain, bytes, access);
}

}  // namespace sb::network
