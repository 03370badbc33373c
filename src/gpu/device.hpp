#pragma once

#include <deque>
#include <optional>
#include <string>

#include "gpu/cuda.hpp"
#include "gpu/gate.hpp"
#include "gpu/tally.hpp"
#include "worker/context.hpp"

struct nvmlDevice_st;  // NOLINT(readability-identifier-naming): the library's name.

namespace sb::gpu {

/// One GPU, for the length of one run function.
class Device {
 public:
  /// The rank's own GPU. The result names it, and the worker moves to its NUMA node unless the user bound it.
  explicit Device(Context& context);
  /// By CUDA's number, for benchmarks that use several.
  Device(Context& context, int ordinal);

  /// Makes it the current device.
  void activate() const;
  int ordinal() const { return ordinal_; }
  const Gpu& identity() const { return identity_; }
  nvmlDevice_st* nvml() const { return nvml_; }
  cudaStream_t stream() const { return stream_.get(); }
  Gate& gate() { return gate_; }
  Context& context() const { return context_; }

  int attribute(cudaDeviceAttr attribute) const;
  /// 90 for Hopper.
  int capability() const;
  double top_clock_hz() const { return 1e3 * attribute(cudaDevAttrClockRate); }
  std::optional<int> numa_node() const;
  /// In bytes a second.
  std::optional<double> memory_peak() const;
  /// One way, in bytes a second.
  std::optional<double> pcie_peak() const;

  /// Waits for the stream, shows the output to tests, and runs `enqueue_check`, which counts in the tally
  /// that it is given. Mismatches are reported as wrong data in `what`. True if there was none.
  bool verify(const std::string& what, void* output, std::size_t bytes,
              const std::function<void(Mismatches*)>& enqueue_check);
  Tally& tally() { return tally_; }

  /// Makes findings of what was seen during a measurement: slowdowns, and other processes.
  void note_conditions(const Conditions& conditions);

 private:
  Context& context_;
  int ordinal_;
  nvmlDevice_st* nvml_;
  Gpu identity_;
  Stream stream_ = make_stream();
  Tally tally_{stream_.get()};
  Gate gate_;
  bool slowdown_reported_ = false;
  bool others_looked_for_ = false;
};

/// How many GPUs this worker can see; at least one.
int device_count();
/// Every GPU that this worker can see, by ordinal.
std::deque<Device> all_devices(Context& context);
/// Runs `test` on every GPU that this worker can see, each from its own thread. One that fails is named, and
/// the others go on.
void side_by_side(Context& context, const std::function<void(Device&)>& test);
/// The ordinal of the `index`th of a rank's `per_rank` GPUs.
int ordinal_for_rank(const Context& context, int index = 0, int per_rank = 1);

}  // namespace sb::gpu
