#include <fmt/core.h>

#include "benchmarks/catalogue.hpp"
#include "benchmarks/cpu/copy_tasks.hpp"
#include "benchmarks/cpu/numa_copy_run.hpp"
#include "tests/benchmarks/fake_dsa.hpp"
#include "tests/benchmarks/synthetic_machine.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/recording_uplink.hpp"

namespace sb::test {
namespace {

using Written = std::map<std::string, std::string>;

/// Each task as "CPU: source>destination".
std::vector<std::string> placement(const GivenArguments& given) {
  std::vector<std::string> tasks;
  for (const CopyTask& task :
       plan_copies(Arguments(benchmark_named("numa-copy"), given), os::Topology()).tasks) {
    tasks.push_back(fmt::format("{}: {}>{}", task.cpu, task.source_node, task.destination_node));
  }
  return tasks;
}

Outcome run_under(const std::filesystem::path& root, RecordingUplink& uplink, const Written& arguments) {
  static std::filesystem::path current_root;
  current_root = root;
  const Runner runner{[] { return benchmark_named("numa-copy"); },
                      [](Context& context) { run_numa_copy_under(context, current_root); }};
  return uplink.run({&runner, 1}, "numa-copy", arguments);
}

const std::string two_tasks = R"({"count": 2, "path": "sw", "list": [
	{"affinity": {"node": 1, "nnode_src": 3, "nnode_dst": 0},
	 "task": {"size": 1000, "iterations": 10, "batching": {"batch_size": 0, "batch_submit": false}}},
	{"affinity": {"node": 1, "nnode_src": 0, "nnode_dst": 2},
	 "task": {"size": 65536, "iterations": 7, "batching": {"batch_size": 3, "batch_submit": true}}}]})";

TEST(NumaCopy, ByDefaultEachMemoryNodeCopiesToTheNextOnACoreNearIt) {
  const SyntheticMachine machine;
  EXPECT_THAT(placement({}), ElementsAre("0: 0>1", "4: 1>2", "2: 2>3", "6: 3>0"));
}

TEST(NumaCopy, TasksShareACoreOnlyWhenTheirNodeHasNoneLeft) {
  const SyntheticMachine machine;
  EXPECT_THAT(placement({{"cpu_node", {"1"}}, {"src_node", {"0", "2", "3"}}, {"dst_node", {"1"}}}),
              ElementsAre("4: 0>1", "6: 2>1", "4: 3>1"));
}

TEST(NumaCopy, RunsADescriptorFileExactlyAndAddsUp) {
  const SyntheticMachine machine;
  const Sandbox box;
  box.write("tasks.json", two_tasks);
  RecordingUplink uplink;
  ASSERT_EQ(run_under(box.path(), uplink, {{"descriptor", box.path("tasks.json")}}), Outcome::Passed)
      << uplink.problem_text();
  const Reading& first = uplink.readings.at("task0_cpu1_numa3_to_numa0_bw");
  const Reading& second = uplink.readings.at("task1_cpu1_numa0_to_numa2_bw");
  const Reading& total = uplink.readings.at("total_bw");
  EXPECT_EQ(first.evidence->bytes_processed, 1000 * 10);
  EXPECT_EQ(second.evidence->bytes_processed, 65536 * 7 * 3);
  EXPECT_EQ(total.evidence->bytes_processed, 1000 * 10 + 65536 * 7 * 3);
  EXPECT_NEAR(total.value, first.value + second.value, 1e-9);
}

TEST(NumaCopy, ABadDescriptorIsNamedWithItsLine) {
  const auto error_with = [](const std::string& right, const std::string& wrong) {
    std::string text = two_tasks;
    return input_error_of(
        [&] { placement({{"descriptor", {text.replace(text.find(right), right.size(), wrong)}}}); });
  };
  EXPECT_THAT(error_with("65536", "-1"), HasSubstr("descriptor:5: size: -1 is not between"));
  EXPECT_THAT(error_with("nnode_src", "node_src"), HasSubstr("descriptor:2: unknown key 'node_src'"));
  EXPECT_THAT(error_with("\"count\": 2", "\"count\": 3"), HasSubstr("the list has 2 tasks"));
  EXPECT_THAT(error_with("sw", "gpu"), HasSubstr("unknown path 'gpu'"));
}

TEST(NumaCopy, RefusesListsThatDoNotPairUpAndNodesThatAreNotThere) {
  RecordingUplink uplink;
  EXPECT_THAT(input_error_of([&] { run_under("/", uplink, {{"src_node", "0 0 0"}, {"dst_node", "0 0"}}); }),
              HasSubstr("'dst_node' has 2 items"));
  EXPECT_EQ(run_under("/", uplink, {{"src_node", "0"}, {"dst_node", "999"}}), Outcome::NotRun);
  EXPECT_THAT(uplink.problem_text(), HasSubstr("no NUMA node 999"));
}

const Written one_task = {{"src_node", "0"}, {"dst_node", "0"}, {"size", "100000"}, {"iterations", "2"}};

Written one_task_with(Written more) {
  more.insert(one_task.begin(), one_task.end());
  return more;
}

TEST(NumaCopy, LocatesAFlippedBit) {
  RecordingUplink uplink;
  uplink.plant_fault = [](std::span<std::byte> output) { output[99'999] ^= std::byte{4}; };
  EXPECT_EQ(run_under("/", uplink, one_task), Outcome::Failed);
  EXPECT_THAT(uplink.problem_text(), AllOf(HasSubstr("node 0 to 0 by the CPU"), HasSubstr("at byte 99999")));
  EXPECT_FALSE(uplink.readings.contains("total_bw"));
}

TEST(NumaCopy, WithoutDsaHwDoesNotRunAndAutoSaysWhatItUsed) {
  const Sandbox nothing;
  RecordingUplink uplink;
  EXPECT_EQ(run_under(nothing.path(), uplink, one_task_with({{"path", "hw"}})), Outcome::NotRun);
  EXPECT_EQ(uplink.done.return_code, return_code::no_hardware);
  EXPECT_THAT(uplink.readings, IsEmpty());

  EXPECT_EQ(run_under(nothing.path(), uplink, one_task_with({{"path", "auto"}})), Outcome::Passed);
  EXPECT_EQ(uplink.readings.at("task0_dsa").value, 0);
  EXPECT_THAT(uplink.problem_text(), HasSubstr("copied with the CPU: no Intel DSA work queue"));
}

TEST(NumaCopy, DsaGetsPiecesAndBatchesWithinItsLimits) {
  for (const bool as_batch : {false, true}) {
    const FakeDsa dsa;
    RecordingUplink uplink;
    // Three copies of three pieces are two whole batches and a lone descriptor.
    const Written batches = {
        {"path", "auto"}, {"size", "150000"}, {"batch_size", "3"}, {"batch_submit", as_batch ? "yes" : "no"}};
    EXPECT_EQ(run_under(dsa.root(), uplink, one_task_with(batches)), Outcome::Passed)
        << uplink.problem_text();
    EXPECT_EQ(uplink.readings.at("task0_dsa").value, 1);
    EXPECT_EQ(dsa.batches() > 0, as_batch);
  }
}

TEST(NumaCopy, DsaResumesACopyAfterAPageFault) {
  const FakeDsa dsa([](dsa_hw_desc copy, dsa_completion_record& record) -> std::uint8_t {
    const bool faults = copy.xfer_size > 30'000;
    record.bytes_completed = copy.xfer_size = faults ? 30'000 : copy.xfer_size;
    record.fault_addr = copy.dst_addr + copy.xfer_size;
    FakeDsa::copy_faithfully(copy, record);
    return faults ? DSA_COMP_PAGE_FAULT_NOBOF | DSA_COMP_STATUS_WRITE : DSA_COMP_SUCCESS;
  });
  RecordingUplink uplink;
  EXPECT_EQ(run_under(dsa.root(), uplink, one_task_with({{"path", "hw"}, {"batch_submit", "yes"}})),
            Outcome::Passed)
      << uplink.problem_text();
}

TEST(NumaCopy, ADsaThatFailsOrOnlyClaimsSuccessIsAFault) {
  for (const auto& [status, finding] :
       std::map<std::uint8_t, std::string>{{DSA_COMP_HW_ERR1, "wq0.0 ended a copy with status 0x20"},
                                           {DSA_COMP_SUCCESS, "by DSA on node 0: gave wrong data"}}) {
    const FakeDsa dsa(
        [status = status](const dsa_hw_desc& /*copy*/, dsa_completion_record& /*record*/) { return status; });
    RecordingUplink uplink;
    EXPECT_EQ(run_under(dsa.root(), uplink, one_task_with({{"path", "hw"}, {"size", "64K"}})),
              Outcome::Failed);
    EXPECT_THAT(uplink.problem_text(), HasSubstr(finding));
  }
}

TEST(NumaCopy, ADedicatedQueueServesOneTask) {
  const FakeDsa dsa;
  RecordingUplink uplink;
  EXPECT_EQ(run_under(dsa.root(), uplink, one_task_with({{"path", "hw"}, {"src_node", "0 0"}})),
            Outcome::NotRun);
  EXPECT_THAT(uplink.problem_text(), HasSubstr("dedicated to another task"));
}

}  // namespace
}  // namespace sb::test
