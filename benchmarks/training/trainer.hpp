#pragma once

#include "benchmarks/nccl/communicator.hpp"
#include "benchmarks/training/passes.hpp"
#include "benchmarks/training/rounds.hpp"
#include "benchmarks/training/weights.hpp"

namespace sb::training {

/// A network on one GPU. A step is one CUDA graph, in which each bucket of gradients is summed over the group
/// and applied on a second stream while the backward pass goes on.
class Trainer : public Learner {
 public:
  /// Throws Unavailable if the GPU is too small, or a library cannot do a layer.
  Trainer(gpu::Device& device, Network network, const Settings& settings);
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  /// Every rank of the group calls it, before the first round in their company.
  void join(const Communicator& group);

  void start_round(Company company) override;
  std::vector<StepReport> step(int count) override;
  RoundEnd end_round() override;

  const Network& network() const { return network_; }
  const Weights& weights() const { return weights_; }
  std::byte* address(BlockId block) const;
  /// What the gradients are too large by.
  float loss_scale() const;

 private:
  Site site_of(int index) const;
  void enqueue_step(Company company, bool is_first) const;
  void enqueue_backward(Company company) const;
  void find_loss_scale();
  StepState read_state() const;

  gpu::Device& device_;
  Network network_;
  Settings settings_;
  MemoryPlan plan_;
  Engine engine_{device_, settings_, plan_.scratch_bytes};
  gpu::Buffer blocks_{plan_.block_bytes};
  Weights weights_{network_, settings_, plan_};
  gpu::Owned<void*, cudaFreeHost> host_input_;
  std::vector<Passes> passes_;
  gpu::Stream updates_ = gpu::make_stream();
  gpu::Event handover_ = gpu::make_event();
  gpu::Graph start_;
  gpu::Graph step_alone_;
  gpu::Graph step_in_group_;

  const Communicator* group_ = nullptr;
  Company company_ = Company::Alone;
  std::optional<std::int64_t> first_sample_;
  std::int64_t own_scale_exponent_ = 0;
  std::int64_t group_scale_exponent_ = 0;
};

}  // namespace sb::training
