#include "benchmarks/training/memory_plan.hpp"
#include "tests/support/assertions.hpp"
#include "tests/training/model_job.hpp"

namespace sb::test {
namespace {

using namespace training;

Settings settings_for(const char* precision, bool training = true) {
  return {.precision = *find_precision(precision), .training = training};
}

void expect_no_shared_bytes(const MemoryPlan& plan) {
  int clashes = 0;
  for (const Block& a : plan.blocks) {
    EXPECT_LE(a.offset + a.bytes, plan.block_bytes);
    EXPECT_EQ(a.offset % block_alignment, 0);
    for (const Block* b = plan.blocks.data(); b != &a; ++b) {
      const bool together = a.first_moment <= b->last_moment && b->first_moment <= a.last_moment;
      clashes += together && a.offset < b->offset + b->bytes && b->offset < a.offset + a.bytes ? 1 : 0;
    }
  }
  EXPECT_EQ(clashes, 0);
}

/// Each weight is in one bucket, which is not ready before the weight's layer has done its backward pass.
void expect_complete_buckets(const Network& network, const MemoryPlan& plan) {
  for (int layer = 0; layer < std::ssize(network.layers); ++layer) {
    for (const int index : network.layers[layer].weights) {
      const std::size_t first = plan.weight_offsets[index];
      const Weight& weight = network.weights[index];
      EXPECT_EQ(first % granule, 0);
      EXPECT_EQ(std::ranges::count_if(plan.buckets,
                                      [&](const Bucket& bucket) {
                                        return bucket.wide == weight.wide && bucket.first <= first &&
                                               first + weight.stored() <= bucket.first + bucket.count &&
                                               bucket.last_layer <= layer;
                                      }),
                1)
          << weight.name;
    }
  }
  EXPECT_TRUE(std::ranges::is_sorted(plan.buckets, std::greater(), &Bucket::last_layer));
}

TEST(MemoryPlan, HoldsForEveryModel) {
  for (const Descriptor& benchmark : catalogue()) {
    if (find_parameter(benchmark, "model_action") == nullptr) {
      continue;
    }
    SCOPED_TRACE(benchmark.name);
    const Network network = network_named(benchmark.name, {{"batch_size", "3"}});
    for (const Settings& settings :
         {settings_for("float32"), settings_for("fp8_hybrid"), settings_for("float16", false)}) {
      const MemoryPlan plan = plan_memory(network, settings);
      expect_no_shared_bytes(plan);
      expect_complete_buckets(network, plan);
    }
  }
}

TEST(MemoryPlan, InferenceReusesItsMemory) {
  const Network network = network_named("resnet152");
  EXPECT_LT(10 * plan_memory(network, settings_for("float16", false)).block_bytes,
            plan_memory(network, settings_for("float16")).block_bytes);
}

TEST(MemoryPlan, Llama7bTrainsInFloat16OnAn80GibCard) {
  const MemoryPlan plan =
      plan_memory(network_named("llama2-7b", {{"batch_size", "4"}}), settings_for("float16"));
  EXPECT_GT(plan.total_bytes, 8 * 6.6e9);
  EXPECT_LT(plan.total_bytes, 70 * 0x1p30);
}

}  // namespace
}  // namespace sb::test
