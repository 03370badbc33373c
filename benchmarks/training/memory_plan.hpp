#pragma once

#include <cstddef>
#include <vector>

#include "benchmarks/training/network.hpp"
#include "benchmarks/training/settings.hpp"

// Where everything lies in GPU memory. Blocks that are never needed at the same time share their place.
namespace sb::training {

/// A step's moments are each layer's forward pass, the loss, and each layer's backward pass.
struct Block {
  std::size_t bytes = 0;
  int first_moment = 0;
  int last_moment = 0;
  std::size_t offset = 0;
};

/// An index into MemoryPlan::blocks.
using BlockId = int;
inline constexpr BlockId no_block = -1;

struct LayerBlocks {
  /// What its forward pass keeps: for the backward pass, or, in inference, from the first step for ever.
  BlockId saved = no_block;
  /// The gradient of its output is the sum of these. Only layers that run on our own kernels get two.
  std::vector<BlockId> output_gradient;
  /// A residual input's is the first part of the output's, which the layer must leave complete.
  std::vector<BlockId> input_gradients;
  /// Its input has a gradient already, to which it adds.
  bool accumulates = false;
};

/// Weights whose gradients are summed and applied together, once `last_layer` has done its backward pass.
struct Bucket {
  int last_layer = 0;
  bool wide = false;
  std::size_t first = 0;
  std::size_t count = 0;
};

struct MemoryPlan {
  /// The first ones are the network's values.
  std::vector<Block> blocks;
  std::vector<LayerBlocks> layers;
  std::size_t block_bytes = 0;
  /// Any layer may use this much while it runs.
  std::size_t scratch_bytes = 0;

  /// In elements, within the wide weights or within the others.
  std::vector<std::size_t> weight_offsets;
  std::size_t narrow_count = 0;
  std::size_t wide_count = 0;
  /// In the order in which they become ready.
  std::vector<Bucket> buckets;

  /// With gradients and the optimiser's averages, but without what the libraries ask for.
  std::size_t total_bytes = 0;
};

MemoryPlan plan_memory(const Network& network, const Settings& settings);

/// Averages that the optimiser keeps for each weight.
int moment_count(Optimiser optimiser);
bool runs_in_fp8(const Linear& linear, const Settings& settings);
/// cuDNN's attention takes only 16-bit numbers.
bool has_fused_attention(const Settings& settings);

/// Every block starts on such a boundary, as do the parts within `saved` and the scratch memory.
inline constexpr std::int64_t block_alignment = 256;
/// Column sums put this much, or two floats a channel if that is more, into the scratch memory.
inline constexpr std::size_t partial_sum_bytes = 4 << 20;

}  // namespace sb::training
