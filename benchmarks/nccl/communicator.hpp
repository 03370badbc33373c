#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "benchmarks/nccl/collective.hpp"
#include "benchmarks/nccl/connection.hpp"
#include "gpu/device.hpp"

namespace sb {

/// This process's GPUs in an NCCL communicator with those of the rest of its group.
class Communicator {
 public:
  struct Member {
    gpu::Device& device;
    int rank;
    ncclComm* handle;
    gpu::Buffer numbers;
  };

  /// Joins the group, and verifies that NCCL has as many ranks as were planned.
  explicit Communicator(Context& context, int gpus = 1);

  int size() const { return size_; }
  const std::vector<Member>& members() const { return members_; }
  /// The first of this process's GPUs.
  gpu::Device& device() { return devices_.front(); }

  /// Calls `enqueue` for each member, with its GPU current, as one NCCL group.
  void for_all(const std::function<void(const Member&)>& enqueue) const;
  static void enqueue(const Member& member, const Collective& collective, const void* sent, void* received,
                      cudaStream_t stream);
  /// Replaces each element with its mean over the group. For a process with one GPU.
  void enqueue_mean(void* data, Element element, std::size_t count, cudaStream_t stream) const;
  void synchronize() const;

  /// The mean of each process's `value`. Every process gets the same bits, and none returns before all have
  /// called.
  double mean(double value) const;
  /// Replaces each of up to 64 values with the largest of any process.
  void maximum(std::span<std::int64_t> values) const;
  /// Whether it holds in every process.
  bool all_agree(bool claim) const { return mean(claim ? 0 : 1) == 0; }
  /// Times work on the host's clock until the GPUs have done it, and takes the mean over the group, so that
  /// all ranks record the same samples and stop together.
  TimedWork timed(std::function<void()> enqueue_iteration) const;

 private:
  void reduce(std::span<std::int64_t> values, bool to_maximum) const;

  std::deque<gpu::Device> devices_;
  std::shared_ptr<nccl::Connection> connection_;
  std::vector<Member> members_;
  int size_;
};

}  // namespace sb
