#include <algorithm>

#include "benchmarks/network/verbs/memory.hpp"
#include "os/mapped_memory.hpp"

namespace sb::network {
namespace {

class HostMemory final : public Memory {
 public:
  HostMemory(ibv_pd* domain, std::size_t bytes, unsigned access)
      : pages_(bytes),
        region_(own(SB_VERBS(ibv_reg_mr_iova2)(domain, pages_.data(), bytes, address(), access),
                    SB_VERBS(ibv_dereg_mr), "register memory")) {}

  const ibv_mr& region() const override { return *region_; }
  std::uint64_t address() const override { return reinterpret_cast<std::uintptr_t>(pages_.data()); }
  std::byte* on_host() const override { return pages_.as<std::byte>().data(); }

  void write(std::size_t offset, std::span<const std::byte> data) override {
    std::ranges::copy(data, on_host() + offset);
  }

  void read(std::size_t offset, std::span<std::byte> data) const override {
    std::copy_n(on_host() + offset, data.size(), data.begin());
  }

 private:
  os::MappedMemory pages_;
  Owned<ibv_mr> region_;
};

}  // namespace

std::unique_ptr<Memory> register_host_memory(ibv_pd* domain, std::size_t bytes, unsigned access) {
  return std::make_unique<HostMemory>(domain, bytes, access);
}

}  // namespace sb::network
