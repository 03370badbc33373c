#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "benchmarks/copy/copy_case.hpp"
#include "gpu/measure.hpp"
#include "os/mapped_memory.hpp"

namespace sb {

/// Makes, times and checks the copies of mem-bw, gpu-copy-bw and nvbandwidth.
class CopyEngine {
 public:
  explicit CopyEngine(std::vector<gpu::Device*> devices);
  explicit CopyEngine(std::deque<gpu::Device>& devices);

  const CopyTopology& topology() const { return topology_; }

  // Both are unset if data came out wrong, which is then reported with its source, destination and method.
  std::optional<Measurement> measure(const CopyCase& copy, const Sampling& sampling);
  /// The time of one load by the transfer's driver from its source.
  std::optional<Measurement> measure_latency(const Transfer& transfer, const Sampling& sampling);

 private:
  /// Memory at one place. Pinning is slow, so it is kept from case to case.
  struct Allocation {
    gpu::Buffer on_gpu;
    std::unique_ptr<os::MappedMemory> on_host;
    gpu::Owned<void*, cudaHostUnregister> pinning;
    void* data = nullptr;
    std::size_t bytes = 0;
  };

  /// A transfer with its buffers.
  struct Copy {
    Transfer transfer;
    void* from;
    void* to;
    gpu::Stream stream;
    std::uint64_t seed;
  };

  Allocation allocate(Place place, std::size_t bytes);
  /// The `slot`th buffer at a place, of at least `bytes`.
  void* buffer(Place place, std::size_t slot, std::size_t bytes);
  Copy prepare(const Transfer& transfer, std::map<Place, std::size_t>& slots_used);
  /// With `back`, one kernel does both.
  gpu::Lane lane_of(const Copy& copy, const Copy* back) const;
  bool is_right(const Copy& copy);
  std::string describe(Place place) const;
  std::optional<double> peak(const CopyCase& copy) const;

  std::vector<gpu::Device*> devices_;
  Context& context_;
  CopyTopology topology_;
  std::map<std::pair<Place, std::size_t>, Allocation> allocations_;
  std::uint64_t next_seed_ = 0;
};

}  // namespace sb
