#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "benchmarks/network/verbs/api.hpp"

namespace sb::network {

/// Host or GPU memory that an adapter can reach.
class Memory {
 public:
  virtual ~Memory() = default;
  virtual const ibv_mr& region() const = 0;
  /// The first byte, as work requests name it.
  virtual std::uint64_t address() const = 0;
  /// Null for GPU memory.
  virtual std::byte* on_host() const = 0;
  virtual void write(std::size_t offset, std::span<const std::byte> data) = 0;
  virtual void read(std::size_t offset, std::span<std::byte> data) const = 0;
};

/// `access` holds ibv_access_flags.
std::unique_ptr<Memory> register_host_memory(ibv_pd* domain, std::size_t bytes, unsigned access);

/// A GPU, through the CUDA driver. Use it and its memory from one thread.
class CudaDevice {
 public:
  /// Throws Unavailable.
  explicit CudaDevice(int ordinal);
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;
  ~CudaDevice();

  /// Through nvidia-peermem, or else as a DMA-BUF.
  std::unique_ptr<Memory> register_memory(ibv_pd* domain, std::size_t bytes, unsigned access) const;

 private:
  int device_ = 0;
  void* context_ = nullptr;
};

}  // namespace sb::network
