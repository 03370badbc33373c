// Ranks of the real `sb` that share one GPU, which NCCL allows if they seem to be on different hosts.

#include <fmt/core.h>

#include "core/text.hpp"
#include "tests/gpu/on_gpu.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

class SharingOneGpu : public OnGpu {
 protected:
  void add(const std::string& entry, int ranks, const std::string& parameters) {
    config_ += fmt::format(R"(
    {}:
      enable: true
      timeout: 40
      parameters: {{{}}}
      modes:
        - name: mpi
          proc_num: {}
          node_num: 1
          env: {{NCCL_HOSTID: rank$RANK, NCCL_SOCKET_IFNAME: lo, NCCL_IB_DISABLE: 1, NCCL_DEBUG: INFO}})",
                           entry, parameters, ranks);
  }

  /// Runs the entries, and counts how often a rank joined a communicator.
  std::int64_t joinings() {
    box_.write("config.yaml", config_);
    const Finished finished = box_.run("sb run -c config.yaml --output-dir out");
    EXPECT_EQ(finished.exit_code, 0) << finished;
    return parse_integer(trim(box_.run("grep -c 'Init COMPLETE' out/nodes/*/sb-bench.log").out));
  }

 private:
  Sandbox box_;
  std::string config_ = "superbench:\n  benchmarks:";
};

constexpr const char* brief_sweep = "minbytes: 1K, maxbytes: 16K, stepfactor: 4, warmup_iters: 1, iters: 2";

TEST_F(SharingOneGpu, OneCommunicatorServesEveryStepOfAGroup) {
  for (const char* operation : {"allreduce", "allgather", "reducescatter"}) {
    add(fmt::format("nccl-bw:{}", operation), 3,
        fmt::format("{}, operation: {}, in_place: true", brief_sweep, operation));
  }
  add("nccl-bw:graphs", 3, fmt::format("{}, graph_iters: 1", brief_sweep));
  add("pytorch-resnet18", 3,
      "batch_size: 2, image_size: 32, precision: float16, num_warmup: 1, num_steps: 2");
  add("nccl-bw:alltoall", 3, fmt::format("{}, operation: alltoall", brief_sweep));
  EXPECT_EQ(joinings(), 3);
}

TEST_F(SharingOneGpu, AnotherGroupGetsAnotherCommunicator) {
  add("nccl-bw:a", 3, brief_sweep);
  add("nccl-bw:b", 2, brief_sweep);
  add("nccl-bw:c", 3, brief_sweep);
  EXPECT_EQ(joinings(), 3 + 2 + 3);
}

}  // namespace
}  // namespace sb::test
