#include "benchmarks/copy/copy_engine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/copy/copy_kernels.hpp"
#include "gpu/pattern.hpp"

namespace sb {
namespace {

std::vector<gpu::Device*> pointers_to(std::deque<gpu::Device>& devices) {
  std::vector<gpu::Device*> pointers(devices.size());
  std::ranges::transform(devices, pointers.begin(), [](gpu::Device& device) { return &device; });
  return pointers;
}

bool open_peer_access(const gpu::Device& from, const gpu::Device& to) {
  int possible = 0;
  gpu::check(cudaDeviceCanAccessPeer(&possible, from.ordinal(), to.ordinal()), "asking for peer access");
  if (possible != 0) {
    from.activate();
    const cudaError_t status = cudaDeviceEnablePeerAccess(to.ordinal(), 0);
    cudaGetLastError();
    gpu::check(status == cudaErrorPeerAccessAlreadyEnabled ? cudaSuccess : status, "opening peer access");
  }
  return possible != 0;
}

/// One GPU's SMs copy both ways over one link.
bool is_duplex(const Transfer& there, Transfer back) {
  std::swap(back.from, back.to);
  return there == back && there.method == CopyMethod::Kernel && there.from != there.to;
}

void copy_now(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  gpu::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "a copy");
  gpu::synchronize(stream);
}

}  // namespace

CopyEngine::CopyEngine(std::deque<gpu::Device>& devices) : CopyEngine(pointers_to(devices)) {}

CopyEngine::CopyEngine(std::vector<gpu::Device*> devices)
    : devices_(std::move(devices)), context_(devices_.front()->context()) {
  for (const gpu::Device* device : devices_) {
    topology_.numa_node_of_gpu.push_back(device->numa_node().value_or(-1));
    std::vector<bool>& reaches = topology_.reaches.emplace_back();
    for (const gpu::Device* other : devices_) {
      reaches.push_back(device != other && open_peer_access(*device, *other));
    }
  }
  std::ranges::copy_if(context_.topology().numa_nodes(), std::back_inserter(topology_.numa_nodes),
                       [&](int node) { return !context_.topology().cores({&node, 1}).empty(); });
}

CopyEngine::Allocation CopyEngine::allocate(Place place, std::size_t bytes) {
  Allocation allocation{.bytes = bytes};
  if (place.kind == Place::Kind::Gpu) {
    devices_[place.number]->activate();
    allocation.on_gpu = gpu::Buffer(bytes);
    allocation.data = allocation.on_gpu.data();
    return allocation;
  }
  allocation.on_host = std::make_unique<os::MappedMemory>(bytes);
  allocation.data = allocation.on_host->data();
  // With one node there is nothing to choose, and containers often forbid choosing.
  if (place.number >= 0 && context_.topology().numa_nodes().size() > 1) {
    context_.topology().place_memory(allocation.data, bytes, {&place.number, 1});
  }
  if (place.kind == Place::Kind::PinnedHost) {
    gpu::check(cudaHostRegister(allocation.data, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped),
               "pinning host memory");
    allocation.pinning.reset(allocation.data);
  }
  return allocation;
}

void* CopyEngine::buffer(Place place, std::size_t slot, std::size_t bytes) {
  const auto found = allocations_.find({place, slot});
  if (found != allocations_.end() && found->second.bytes >= bytes) {
    return found->second.data;
  }
  allocations_.erase({place, slot});
  return allocations_.emplace(std::pair(place, slot), allocate(place, bytes)).first->second.data;
}

CopyEngine::Copy CopyEngine::prepare(const Transfer& transfer, std::map<Place, std::size_t>& slots_used) {
  const std::size_t bytes = transfer.bytes;
  void* from = buffer(transfer.from, slots_used[transfer.from]++, bytes);
  void* to = buffer(transfer.to, slots_used[transfer.to]++, bytes);
  const gpu::Device& driver = *devices_[transfer.driver];
  driver.activate();

  // Each case has a pattern of its own, so what an earlier one left behind cannot pass for a copy.
  const gpu::Pattern pattern{.value = ++next_seed_};
  const auto write = [&](Place place, void* data, bool inverted) {
    // Kernels cannot reach pageable memory.
    const gpu::Buffer staging(place.kind == Place::Kind::PageableHost ? bytes : 0);
    gpu::write_pattern(staging.bytes() > 0 ? staging.data() : data, bytes,
                       {pattern.kind, pattern.value, inverted}, driver.stream());
    if (staging.bytes() > 0) {
      copy_now(data, staging.data(), bytes, driver.stream());
    }
  };
  write(transfer.from, from, false);
  write(transfer.to, to, true);
  gpu::synchronize(driver.stream());
  return {transfer, from, to, gpu::make_stream(), pattern.value};
}

gpu::Lane CopyEngine::lane_of(const Copy& copy, const Copy* back) const {
  const Transfer& transfer = copy.transfer;
  gpu::Lane lane{.device = devices_[transfer.driver],
                 .stream = copy.stream.get(),
                 .timed = transfer.timed,
                 .head_start = 256};
  if (transfer.method == CopyMethod::Engine) {
    lane.enqueue = [&] {
      gpu::check(cudaMemcpyAsync(copy.to, copy.from, transfer.bytes, cudaMemcpyDefault, copy.stream.get()),
                 "a copy");
    };
    return lane;
  }
  // Over a link, one block on each SM is enough, and leaves room for the other lanes' kernels.
  const int processors = lane.device->attribute(cudaDevAttrMultiProcessorCount);
  if (back != nullptr) {
    lane.enqueue = [&copy, back, processors] {
      enqueue_duplex_kernel(copy.to, copy.from, back->to, back->from, copy.transfer.bytes, processors,
                            copy.stream.get());
    };
    return lane;
  }
  const bool local = transfer.from == transfer.to;
  int threads = local ? 256 : 512;
  int blocks = local ? static_cast<int>((transfer.bytes / 16 + threads - 1) / threads) : processors;
  if (transfer.blocks > 0) {
    blocks = transfer.blocks;
    threads = transfer.threads;
  }
  lane.enqueue = [&copy, blocks, threads] {
    enqueue_copy_kernel(copy.to, copy.from, copy.transfer.bytes, blocks, threads, copy.stream.get());
  };
  return lane;
}

std::string CopyEngine::describe(Place place) const {
  if (place.kind == Place::Kind::Gpu) {
    return fmt::format("GPU {}", devices_[place.number]->identity().index);
  }
  return place.number < 0 ? "host memory" : fmt::format("NUMA node {}", place.number);
}

bool CopyEngine::is_right(const Copy& copy) {
  const Transfer& transfer = copy.transfer;
  gpu::Device& checker =
      *devices_[transfer.to.kind == Place::Kind::Gpu ? transfer.to.number : transfer.driver];
  const std::string what = fmt::format(
      "a copy from {} to {} by the {} of {}", describe(transfer.from), describe(transfer.to),
      transfer.method == CopyMethod::Engine ? "copy engine" : "SMs", describe(on_gpu(transfer.driver)));
  gpu::Buffer staging;
  return checker.verify(what, copy.to, transfer.bytes, [&](gpu::Mismatches* tally) {
    if (transfer.to.kind == Place::Kind::PageableHost) {
      staging = gpu::Buffer(transfer.bytes);
      copy_now(staging.data(), copy.to, transfer.bytes, checker.stream());
    }
    gpu::check_pattern(staging.bytes() > 0 ? staging.data() : copy.to, transfer.bytes, {.value = copy.seed},
                       tally, checker.stream());
  });
}

std::optional<double> CopyEngine::peak(const CopyCase& copy) const {
  const Transfer& first = copy.transfers.front();
  const gpu::Device& driver = *devices_[first.driver];
  const double ways = copy.counted_bytes / first.bytes;
  if (first.from == first.to && driver.memory_peak()) {
    return *driver.memory_peak() * std::min(ways / 2, 1.0);
  }
  return first.from.kind != first.to.kind && driver.pcie_peak() ? std::optional(*driver.pcie_peak() * ways)
                                                                : std::nullopt;
}

std::optional<Measurement> CopyEngine::measure(const CopyCase& copy, const Sampling& sampling) {
  std::map<Place, std::size_t> slots_used;
  std::deque<Copy> copies;
  std::vector<gpu::Lane> lanes;
  for (const Transfer& transfer : copy.transfers) {
    copies.push_back(prepare(transfer, slots_used));
  }
  for (std::size_t i = 0; i < copies.size(); ++i) {
    const bool duplex = i + 1 < copies.size() && is_duplex(copies[i].transfer, copies[i + 1].transfer);
    lanes.push_back(lane_of(copies[i], duplex ? &copies[i + 1] : nullptr));
    i += duplex ? 1 : 0;
  }
  const Measurement measurement =
      gpu::measure(lanes, {.bytes = copy.counted_bytes, .peak = peak(copy)}, sampling);
  const bool right = std::ranges::count_if(copies, [&](const Copy& each) { return !is_right(each); }) == 0;
  return right ? std::optional(measurement) : std::nullopt;
}

std::optional<Measurement> CopyEngine::measure_latency(const Transfer& transfer, const Sampling& sampling) {
  constexpr std::size_t ring_bytes = 2 << 20;
  constexpr int steps = 509;
  const PointerRing ring{buffer(transfer.from, 0, ring_bytes), ring_bytes / PointerRing::line_bytes};
  gpu::Device& driver = *devices_[transfer.driver];
  driver.activate();
  write_ring(ring, driver.stream());
  const gpu::Buffer position(16);
  gpu::write_pattern(position.data(), position.bytes(), {gpu::Pattern::Kind::Constant, 0}, driver.stream());

  // A stride that shares no factor with the SM count spreads each sample over the whole chip.
  constexpr std::uint64_t stride = 37;
  const int blocks = driver.attribute(cudaDevAttrMultiProcessorCount);
  std::uint64_t chases = 0;
  Measurement measurement = gpu::measure(driver, {.bytes = sizeof(std::uint32_t)}, sampling, [&] {
    enqueue_chase(ring, position.data<std::uint32_t>(), steps, static_cast<int>(chases++ * stride % blocks),
                  blocks, driver.stream());
  });
  split_iterations(measurement.estimate, steps);
  const bool right =
      driver.verify("a chain of pointers in " + describe(transfer.from), position.data(),
                    sizeof(std::uint32_t), [&](gpu::Mismatches* tally) {
                      gpu::check_number(position.data<int>(), static_cast<int>(chases * steps % ring.lines),
                                        tally, driver.stream());
                    });
  return right ? std::optional(measurement) : std::nullopt;
}

}  // namespace sb
