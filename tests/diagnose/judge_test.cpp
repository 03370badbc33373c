#include <fmt/core.h>

#include "diagnose/learn.hpp"
#include "os/install_tree.hpp"
#include "probe/judge_health.hpp"
#include "probe/readings.hpp"
#include "tests/diagnose/fleets.hpp"

namespace sb::test {
namespace {

using testing::StartsWith;

TEST(Judge, HealthyFleetsOfAnySizePass) {
  for (const int size : {1, 2, 3, 4, 8, 16, 500}) {
    for (unsigned seed = 1; seed <= (size < 100 ? 20U : 1U); ++seed) {
      EXPECT_EQ(judged(healthy_nodes(size, seed)).verdict, Verdict::Healthy)
          << size << " nodes, seed " << seed;
    }
  }
}

TEST(Judge, EachFaultIsOneFindingWithItsPart) {
  Nodes nodes = healthy_nodes(16);
  scale(nodes["n1"], "_flops:2", 0.92);
  scale(nodes["n2"], "h2d_bw:3", 0.5);
  scale(nodes["n2"], "d2h_bw:3", 0.5);
  scale(nodes["n3"], "8388608:1", 0.9);
  scale(nodes["n4"], "gpu2_", 0.85);
  scale(nodes["n5"], "gpu0_to_gpu3", 0.85);
  scale(nodes["n6"], "step_time", 1.1);
  EXPECT_THAT(judged(nodes).faults,
              ElementsAre(StartsWith("n1 GPU 2: matrix products at 91% of the fleet"),
                          AllOf(StartsWith("n2 GPU 3: host copies at 50% of the fleet"),
                                HasSubstr("GB/s, expected 2"), HasSubstr("1 more figure")),
                          StartsWith("n3 NIC 1: "), StartsWith("n4 GPU 2: GPU-to-GPU copies"),
                          StartsWith("n5 link between GPU 0 and GPU 3: "),
                          AllOf(StartsWith("n6: training"), HasSubstr("% slower than the fleet"))));
}

TEST(Judge, WhereEveryLinkIsSlowNoneIsSingledOut) {
  Nodes nodes = healthy_nodes(8);
  scale(nodes["n1"], "gpu-copy-bw", 0.5);
  EXPECT_THAT(judged(nodes).faults,
              ElementsAre(StartsWith("n1 GPU 0, GPU 1, GPU 2, GPU 3: GPU-to-GPU copies")));
}

TEST(Judge, OnlyWhatIsWorseAndMattersCounts) {
  Nodes nodes = healthy_nodes(50);
  scale(nodes["n1"], "_flops", 1.3);
  scale(nodes["n2"], "step_time", 0.7);
  scale(nodes["n3"], "h2d_bw:0", 0.965);
  scale(nodes["n4"], "wall_time:0", 1.06);
  EXPECT_THAT(judged(nodes).faults, IsEmpty());
  EXPECT_THAT(judged(nodes, {.tolerance = 0.02}).faults, ElementsAre(StartsWith("n3 GPU 0: host copies")));
}

TEST(Judge, OneSizeOfASweepNeedsASecondOrAWiderMargin) {
  Nodes nodes = healthy_nodes(20);
  for (auto& [name, figures] : nodes) {
    for (int side = 1000; side <= 6000; side += 1000) {
      figures[fmt::format("cublaslt-gemm/bf16_0_{0}_{0}_{0}_flops:0", side)] = 700;
    }
  }
  scale(nodes["n1"], "_3000_", 0.93);
  scale(nodes["n2"], "_3000_", 0.85);
  scale(nodes["n3"], "_3000_", 0.93);
  scale(nodes["n3"], "_4000_", 0.93);
  scale(nodes["n4"], "fp64_tc_flops:0", 0.93);
  const Judged result = judged(nodes);
  EXPECT_THAT(result.faults,
              ElementsAre(StartsWith("n2 GPU 0"), StartsWith("n3 GPU 0"), StartsWith("n4 GPU 0")));
  EXPECT_THAT(result.notes,
              ElementsAre(AllOf(StartsWith("n1 GPU 0"), HasSubstr("the figures like it are fine"))));
}

TEST(Judge, ManyFaultyNodesHideNone) {
  Nodes nodes = healthy_nodes(10);
  for (int node = 0; node < 5; ++node) {
    scale(nodes[fmt::format("n{}", node)], "step_time", 1.2 + 0.1 * node);
  }
  EXPECT_EQ(judged(nodes).faults.size(), 5U);
}

TEST(Judge, ASlowMajorityIsPointedOut) {
  Nodes nodes = healthy_nodes(5);
  EXPECT_THAT(judged(nodes).notes, IsEmpty());
  for (const char* node : {"n0", "n1", "n2"}) {
    scale(nodes[node], "_flops", 0.6);
  }
  EXPECT_THAT(judged(nodes).notes,
              ElementsAre(HasSubstr("far faster than most, in gemm-flops/fp16_tc_flops")));
}

TEST(Judge, OneNodeIsHeldToItsSiblings) {
  Nodes nodes = healthy_nodes(1);
  scale(nodes["n0"], "_flops:1", 0.7);
  EXPECT_THAT(judged(nodes).faults,
              ElementsAre(StartsWith("n0 GPU 1: matrix products at 69% of its siblings")));
}

TEST(Judge, LinksThatAreSlowerByDesignPass) {
  Nodes nodes = healthy_nodes(1);
  for (const char* far : {"0_to_gpu2", "2_to_gpu0", "1_to_gpu3", "3_to_gpu1"}) {
    scale(nodes["n0"], far, 0.2);
  }
  EXPECT_EQ(judged(nodes).verdict, Verdict::Healthy);
}

TEST(Judge, UnlikeHardwareIsNotCompared) {
  Nodes nodes = healthy_nodes(6);
  scale(nodes["n5"], "_flops", 0.3);
  Fleet fleet = fleet_of(nodes);
  for (FleetNode& node : fleet.nodes) {
    node.hardware = {.gpus = std::vector<Gpu>(4, {.model = "New"})};
  }
  EXPECT_EQ(judged(fleet).verdict, Verdict::Faulty);
  fleet.nodes[5].hardware->gpus.front().model = "Old";
  EXPECT_EQ(judged(fleet).verdict, Verdict::Healthy);
}

TEST(Judge, AFleetThatIsSlowThroughoutMeetsTheReference) {
  const Standards standards{.references = load_references(os::built_in_config("reference.yaml")),
                            .gpu_model = "NVIDIA A100-SXM4-40GB"};
  Nodes nodes = healthy_nodes(3);
  EXPECT_EQ(judged(nodes, standards).verdict, Verdict::Healthy);
  for (auto& [name, figures] : nodes) {
    scale(figures, "_flops", 0.5);
  }
  EXPECT_EQ(judged(nodes).verdict, Verdict::Healthy);
  EXPECT_THAT(judged(nodes, standards).faults,
              AllOf(testing::SizeIs(3), testing::Each(HasSubstr("of its model's reference"))));
}

TEST(Judge, AbsenceAndFailureMarksNeverPass) {
  Nodes nodes = healthy_nodes(8);
  nodes["n1"].erase("gemm-flops/fp64_tc_flops:3");
  nodes["n2"]["kernel-launch/wall_time:0"] = -1;
  nodes["n3"]["mem-bw/h2d_bw:1"] = garbled;
  nodes["n4"]["mem-bw/return_code:2"] = 124;
  nodes["n4"].erase("mem-bw/h2d_bw:2");
  nodes["n5"]["gpu-burn/gpu_1_pass"] = 0;
  nodes["n6"].clear();
  const Judged result = judged(nodes);
  EXPECT_THAT(result.faults,
              ElementsAre(StartsWith("n1 GPU 3: gemm-flops/fp64_tc_flops:3 is missing"),
                          StartsWith("n2 GPU 0: kernel-launch/wall_time:0 is -1"),
                          StartsWith("n3 GPU 1: mem-bw/h2d_bw:1 is NaN"),
                          AllOf(StartsWith("n4 GPU 2: mem-bw failed"), HasSubstr("ran out of time")),
                          StartsWith("n5 GPU 1: gpu-burn failed")));
  EXPECT_THAT(result.doubts, ElementsAre("n6: has no results."));
}

TEST(Judge, AProgramThatNoNodeHasIsNoHardwareFault) {
  Nodes nodes = healthy_nodes(3);
  for (auto& [name, figures] : nodes) {
    figures["nccl-bw/return_code"] = 31;
  }
  EXPECT_EQ(judged(nodes).verdict, Verdict::CouldNotTell);
}

TEST(Judge, ACodeIsToldInWordsAndZeroHidesNoFailure) {
  Nodes nodes = healthy_nodes(5);
  nodes["n0"]["mem-bw/return_code:0"] = 31;
  nodes["n1"]["mem-bw/return_code:0"] = 33;
  nodes["n2"]["cublas-function/name_cublassgemm_m_512_correctness"] = 0;
  nodes["n3"]["tcp-connectivity/n4_failed_count"] = 10;
  const Judged result = judged(nodes);
  EXPECT_THAT(result.faults,
              ElementsAre(HasSubstr("its program was not found"), HasSubstr("its output was not understood"),
                          StartsWith("n2: cublas-function failed")));
  EXPECT_THAT(result.doubts, ElementsAre(StartsWith("n4: tcp-connectivity failed")));
}

TEST(Judge, SlowCopiesAreToldWithTheWidthOfThatGpusLink) {
  Nodes nodes = healthy_nodes(4);
  scale(nodes["n2"], "h2d_bw:1", 0.5);
  scale(nodes["n2"], "h2d_bw:3", 0.5);
  Fleet fleet = fleet_of(nodes);
  Hardware hardware;
  for (int index = 0; index < 4; ++index) {
    hardware.gpus.push_back({.index = index, .pci_id = fmt::format("0000:{}b:00.0", index)});
  }
  for (FleetNode& node : fleet.nodes) {
    node.hardware = hardware;
  }
  const PartHealth narrow{.part = describe(hardware.gpus[3]),
                          .readings = {{reading::pcie_width, 8}, {reading::pcie_possible_width, 16}}};
  fleet.nodes[2].problems = judge_health({.gpus = {narrow}});
  EXPECT_THAT(
      judged(fleet).faults,
      ElementsAre("n2 GPU 3 (0000:3b:00.0): the PCIe link runs at x8, not x16.",
                  AllOf(StartsWith("n2 GPU 1 (0000:1b:00.0): host copies at 50%"), Not(HasSubstr("x8"))),
                  AllOf(StartsWith("n2 GPU 3 (0000:3b:00.0): host copies at 50%"),
                        testing::EndsWith(", and the PCIe link runs at x8, not x16."))));
}

TEST(Judge, WhatCannotBeJudgedIsSaid) {
  const Judged alone = judged({{"n0", {{"mem-bw/h2d_bw", 26}}}});
  EXPECT_THAT(alone.doubts, ElementsAre(HasSubstr("no figure had anything to be compared with")));
  Nodes nodes = healthy_nodes(3);
  nodes["n0"]["command:mine/score"] = 5;
  EXPECT_THAT(judged(nodes).notes, Contains(HasSubstr("which way is better for command:mine/score")));
}

TEST(Judge, RoundingInSmallMessagesIsNoFault) {
  Nodes nodes = healthy_nodes(9);
  for (auto& [name, figures] : nodes) {
    figures["nccl-bw/allreduce_256_busbw"] = name == "n3" ? 0.01 : 0.02;
  }
  EXPECT_EQ(judged(nodes).verdict, Verdict::Healthy);
}

TEST(Baselines, OneThatTheFleetBeatsIsStale) {
  Metrics old = healthy_nodes(1, 9)["n0"];
  EXPECT_EQ(judged(healthy_nodes(4), {.baseline = baseline_of(old)}).verdict, Verdict::Healthy);
  scale(old, "_flops", 0.85);
  EXPECT_THAT(judged(healthy_nodes(4), {.baseline = baseline_of(old)}).doubts,
              ElementsAre(HasSubstr("is stale for matrix products")));
}

TEST(Baselines, ALikeShortfallPointsAtTheSoftware) {
  Metrics old = healthy_nodes(1, 9)["n0"];
  scale(old, "_flops", 1.15);
  const Judged result = judged(healthy_nodes(4), {.baseline = baseline_of(old)});
  EXPECT_EQ(result.faults.size(), 4U);
  EXPECT_THAT(result.notes, Contains(HasSubstr("the baseline or the software is the likely cause")));
}

TEST(Baselines, OneThatFitsNothingOrHasMoreGpusIsNoPass) {
  EXPECT_THAT(judged(healthy_nodes(2), {.baseline = baseline_of({{"other/x_bw", 1}})}).doubts,
              ElementsAre(HasSubstr("fits none")));
  Metrics old = healthy_nodes(1, 9)["n0"];
  old["mem-bw/h2d_bw:4"] = 26;
  EXPECT_THAT(judged(healthy_nodes(2), {.baseline = baseline_of(old)}).doubts,
              ElementsAre(HasSubstr("mem-bw/h2d_bw:4")));
}

TEST(Baselines, AreLearnedWithoutTheFaultyNodes) {
  Nodes nodes = healthy_nodes(4);
  scale(nodes["n0"], "step_time", 2);
  scale(nodes["n1"], "step_time", 2);
  const Fleet fleet = fleet_of(nodes);
  const Baseline baseline = learn_baseline(fleet, diagnose(fleet, {}));
  EXPECT_NEAR(baseline.figures.at("gpt_models/pytorch-gpt2-large/fp16_train_step_time").value, 190, 2);
  EXPECT_NEAR(baseline.figures.at("mem-bw/h2d_bw").value, 26, 0.2);
}

/// Every pair of six hosts, all reported by the first.
Nodes with_pairs(const std::function<double(int, int)>& bandwidth) {
  Nodes nodes = healthy_nodes(6);
  for (int server = 0; server < 6; ++server) {
    for (int client = server + 1; client < 6; ++client) {
      nodes["n0"][fmt::format("ib-traffic/ib_write_bw_8388608_gpu-to-gpu_{0}_{1}:n{0}_n{1}:0", server,
                              client)] = bandwidth(server, client);
    }
  }
  return nodes;
}

TEST(Groups, AHostThatIsSlowWithEveryPartnerIsNamedAndNotTheReporter) {
  EXPECT_EQ(judged(with_pairs([](int, int) { return 24; })).verdict, Verdict::Healthy);
  const Judged result =
      judged(with_pairs([](int one, int other) { return one == 3 || other == 3 ? 12 : 24; }));
  EXPECT_THAT(result.faults, ElementsAre(StartsWith("n3: in 5 of its 5 groups")));
  EXPECT_THAT(result.doubts, IsEmpty());
}

TEST(Groups, OneBadPairBlamesNeitherEnd) {
  for (const double bad : {12, -1}) {
    const Judged result =
        judged(with_pairs([=](int one, int other) { return one == 2 && other == 4 ? bad : 24; }));
    EXPECT_THAT(result.faults, IsEmpty());
    EXPECT_THAT(result.doubts, ElementsAre(StartsWith("n2: "), StartsWith("n4: ")));
  }
}

}  // namespace
}  // namespace sb::test
