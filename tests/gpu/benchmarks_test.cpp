// These need a GPU, and are skipped without one.

#include "benchmarks/catalogue.hpp"
#include "benchmarks/runners.hpp"
#include "benchmarks/stress/sm_work.hpp"
#include "tests/gpu/on_gpu.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

struct Sample {
  std::string benchmark;
  Given arguments;
  /// What the finding must say when the lowest bit of the output's byte 0, or byte 64 if it has one, is
  /// flipped.
  std::string located;
};

std::ostream& operator<<(std::ostream& stream, const Sample& sample) {
  return stream << sample.benchmark;
}

std::vector<Sample> samples() {
  const Given small_product = {{"n", "96"}, {"k", "200"}, {"m", "72"}, {"num_warmup", "1"}};
  return {
      {"kernel-launch", {}, "257, not 256"},
      {"cublaslt-gemm",
       {{"shapes", "272,144,528"}, {"in_types", "bf16"}, {"num_warmup", "1"}},
       "such as element 32"},
      {"gemm-flops", small_product, "such as element 8"},
      {"cublas-function",
       {{"config_json_str", "{name: cublasCgemm, m: 37, n: 9, k: 21, transa: 0, transb: 1}"}},
       "such as element 16"},
      {"cudnn-function",
       {{"config_json_str",
         "{name: cudnnConvolutionForward, algo: 1, inputDims: [2, 3, 9, 8], inputStride: [216, 72, 8, 1], "
         "filterDims: [4, 3, 3, 2], "
         "outputDims: [2, 4, 5, 6], outputStride: [120, 30, 6, 1], padA: [1, 0], filterStrideA: [2, 1], "
         "dilationA: [1, 2], mode: 0, "
         "tensorOp: false, inputType: 0, convType: 0}"}},
       "such as element 16"},
      {"mem-bw", {{"size", "1M"}}, "from host memory to GPU"},
      {"gpu-copy-bw", {{"size", "1M"}, {"mem_type", "dtoh dtod"}}, "by the SMs of GPU"},
      {"nvbandwidth", {{"buffer_size", "1"}}, "at byte 64"},
      {"gpu-stream", {{"size", "1000000"}}, "COPY: 1 wrong element, such as element 8"},
      {"gpu-memtest",
       {{"size", "64M"}, {"min_coverage", "0"}},
       "random pattern: 1 wrong word, such as at byte 64"},
      {"gpu-burn", {{"time", "0.01"}}, "the first product"},
      {"gpu-sm-check", {}, "integer unit of SM 0"},
      {"nccl-bw", {{"minbytes", "1K"}, {"maxbytes", "4K"}}, "allreduce of 1024 bytes"},
      {"nccl-lat",
       {{"minbytes", "1K"}, {"maxbytes", "1K"}, {"graph_iters", "1"}, {"in_place", "true"}},
       "such as element 16"},
      {"matmul", small_product, "such as element 16"},
      {"sharding-matmul", small_product, "joined by allreduce"},
      {"computation-communication-overlap",
       {{"m", "64"}, {"k", "64"}, {"n", "64"}, {"p", "50"}, {"q", "14"}, {"ratio", "2"}, {"num_warmup", "1"}},
       "a collective"},
      {"dist-inference", {{"use_cuda_graph", "true"}, {"num_layers", "2"}}, "a product"},
  };
}

TEST(GpuCatalogue, EveryBenchmarkHasASample) {
  std::set<std::string> sampled;
  for (const Sample& sample : samples()) {
    sampled.insert(benchmark_named(sample.benchmark).name);
  }
  for (const Runner& runner : gpu_runners()) {
    // The models have tests of their own, in tests/training.
    if (const Descriptor benchmark = runner.describe(); benchmark.engine.empty()) {
      EXPECT_THAT(sampled, Contains(benchmark.name));
    }
  }
}

class EveryBenchmark : public OnGpu, public testing::WithParamInterface<Sample> {};

TEST_P(EveryBenchmark, PassesAndReportsItsWorkRate) {
  ASSERT_EQ(run(GetParam().benchmark, GetParam().arguments), Outcome::Passed) << uplink_.problem_text();
  int measured = 0;
  for (const auto& [name, reading] : uplink_.readings) {
    if (const auto& evidence = reading.evidence) {
      ++measured;
      EXPECT_GT(evidence->quality.iterations / evidence->quality.seconds, 0) << name;
      EXPECT_TRUE(evidence->bytes_per_second || evidence->flops || GetParam().benchmark == "kernel-launch")
          << name;
      EXPECT_GT(evidence->conditions.value().sm_clock_mhz, 0) << name;
    }
  }
  EXPECT_GT(measured, 0);
}

TEST_P(EveryBenchmark, LocatesOneFlippedBit) {
  bool planted = false;
  uplink_.plant_fault = [&](std::span<std::byte> output) {
    if (!std::exchange(planted, true)) {
      flip_bit(output, output.size() > 64 ? 64 : 0, 0);
    }
  };
  EXPECT_EQ(run(GetParam().benchmark, GetParam().arguments), Outcome::Failed);
  EXPECT_EQ(uplink_.done.return_code, return_code::bad_result);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr(GetParam().located));
  EXPECT_THAT(uplink_.gpu.value().uuid, testing::StartsWith("GPU-"));
}

INSTANTIATE_TEST_SUITE_P(OnGpu, EveryBenchmark, testing::ValuesIn(samples()));

TEST_F(OnGpu, EveryFormatIsExactInBatchesRangesAndLongSums) {
  const Given arguments = {{"in_types", "fp64 fp32 fp16 bf16 int8"},
                           {"batch", "1:3:+2"},
                           {"shapes", "16:32,48,40000"},
                           {"num_warmup", "0"},
                           {"num_steps", "3"}};
  ASSERT_EQ(run("cublaslt-gemm", arguments), Outcome::Passed) << uplink_.problem_text();
  EXPECT_EQ(uplink_.readings.size(), 5 * 2 * 2);
  EXPECT_EQ(uplink_.readings.at("int8_3_32_48_40000_flops").evidence->quality.iterations, 3);
}

TEST_F(OnGpu, OurOwnProductKernelsAreExact) {
  EXPECT_EQ(run("gemm-flops", {{"precision", "fp64 fp16"}, {"m", "512"}, {"n", "384"}, {"k", "72"}}),
            Outcome::Passed)
      << uplink_.problem_text();
  EXPECT_EQ(uplink_.readings.size(), 2);
}

TEST_F(OnGpu, AnUnsupportedCaseIsMarkedAndTheRestRun) {
  EXPECT_EQ(run("gemm-flops", {{"precision", "fp32 int4_tc bf16_tc"},
                               {"m", "256"},
                               {"n", "256"},
                               {"k", "256"},
                               {"num_warmup", "1"}}),
            Outcome::NotRun);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("skipped int4_tc"));
  EXPECT_EQ(uplink_.readings.size(), 2);
}

TEST_F(OnGpu, AutotuneKeepsTheTypeInTheName) {
  ASSERT_EQ(run("cublaslt-gemm", {{"in_types", "fp16"},
                                  {"shapes", "512,512,4096"},
                                  {"enable_autotune", "true"},
                                  {"num_steps_autotune", "5"}}),
            Outcome::Passed)
      << uplink_.problem_text();
  EXPECT_TRUE(uplink_.readings.contains("fp16_0_512_512_4096_flops"));
}

TEST_F(OnGpu, CopiesWorkUnpinnedBothWaysAndUnderEveryTiming) {
  EXPECT_EQ(run("mem-bw", {{"memory", "unpinned"}, {"size", "1M"}, {"timing", "cpu"}}), Outcome::Passed);
  EXPECT_EQ(run("gpu-copy-bw", {{"bidirectional", "true"},
                                {"size", "4096"},
                                {"timing", "cold"},
                                {"num_warm_up", "0"},
                                {"num_loops", "1"}}),
            Outcome::Passed);
  EXPECT_GT(uplink_.readings.at("gpu0_and_gpu0_by_sm_bw").value, 0) << uplink_.problem_text();
}

TEST_F(OnGpu, EveryActivationAndCollectiveOfInferenceIsRight) {
  for (const auto& [activation, collective] :
       Given{{"relu", "allreduce"}, {"sigmoid", "allgather"}, {"tanh", "alltoall"}}) {
    EXPECT_EQ(run("dist-inference", {{"use_pytorch", "true"},
                                     {"activation_kernel", activation},
                                     {"communication_kernel", collective}}),
              Outcome::Passed)
        << uplink_.problem_text();
  }
}

TEST_F(OnGpu, OfSizesSampledInTurnsOnlyTheWrongOneLosesItsFigure) {
  uplink_.plant_fault = [](std::span<std::byte> output) {
    if (output.size() == 2048) {
      flip_bit(output, 2047, 0);
    }
  };
  EXPECT_EQ(run("nccl-lat", {{"minbytes", "1K"}, {"maxbytes", "4K"}}), Outcome::Failed);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("allreduce of 2048 bytes"));
  EXPECT_TRUE(uplink_.readings.contains("allreduce_1024_time"));
  EXPECT_FALSE(uplink_.readings.contains("allreduce_2048_time"));
  EXPECT_TRUE(uplink_.readings.contains("allreduce_4096_time"));
}

TEST_F(OnGpu, AKeptCommunicatorGivesWayToOtherWork) {
  ASSERT_EQ(run("nccl-lat", {{"maxbytes", "8"}}), Outcome::Passed);
  EXPECT_TRUE(uplink_.kept.has_value());
  ASSERT_EQ(run("kernel-launch", {}), Outcome::Passed);
  EXPECT_FALSE(uplink_.kept.has_value());
}

TEST_F(OnGpu, BurnCatchesABitThatFlipsUnderLoad) {
  int outputs = 0;
  uplink_.plant_fault = [&](std::span<std::byte> output) {
    if (++outputs == 3) {
      flip_bit(output, 4096, 3);
    }
  };
  EXPECT_EQ(run("gpu-burn", {{"time", "0.2"}}), Outcome::Failed);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("under load: 1 wrong word, such as at byte 4096"));
  EXPECT_EQ(uplink_.readings.at("gpu_0_pass").value, 0);
}

TEST_F(OnGpu, ASlowSmIsNamed) {
  uplink_.plant_fault = [](std::span<std::byte> output) {
    flip_bit(output, 5 * sizeof(SmRecord) + offsetof(SmRecord, best_nanoseconds) + 3, 3);
  };
  EXPECT_EQ(run("gpu-sm-check", {}), Outcome::Failed);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("tensor unit of SM 5 to be"));
}

TEST_F(OnGpu, TooLittleCoverageIsNoPass) {
  EXPECT_EQ(run("gpu-memtest", {{"size", "1M"}}), Outcome::NotRun);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("tested only 0%"));
}

}  // namespace
}  // namespace sb::test
