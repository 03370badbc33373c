#include "os/mapped_memory.hpp"
#include "os/topology.hpp"
#include "tests/benchmarks/synthetic_machine.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

TEST(Topology, TellsMemoryOnlyNodesFromThoseWithCpus) {
  const SyntheticMachine machine;
  const os::Topology topology;
  EXPECT_THAT(topology.cpu_nodes(), ElementsAre(0, 1));
  EXPECT_THAT(topology.memory_nodes(), ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(topology.nearest_cpu_node(2), 0);
  EXPECT_EQ(topology.nearest_cpu_node(3), 1);
  EXPECT_THAT(topology.cores(std::vector{1}), ElementsAre(4, 6));
  EXPECT_EQ(topology.cache_bytes(std::vector{0, 2}) * 2, topology.cache_bytes(topology.cores()));
}

TEST(Topology, MemoryBesideAWholeSocketHasNoCpusEvenWithALowNumber) {
  const SyntheticMachine machine("pack:1 [numa(indexes=1,2,0)] group:2 [numa] core:2 pu:1");
  const os::Topology topology;
  ASSERT_EQ(topology.cores(std::vector{0}).size(), 4);
  EXPECT_THAT(topology.cpu_nodes(), ElementsAre(1, 2));
}

TEST(MemoryLimit, IsTheLeastOfTheMachineAndEachControlGroupAbove) {
  const Sandbox root;
  root.write("proc/meminfo", "MemTotal:       1000 kB\nMemFree: 1 kB\n");
  EXPECT_EQ(os::memory_limit_bytes(root.path()), 1024000);

  root.write("proc/self/cgroup", "4:memory:/old\n0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/memory.max", "5000\n");
  EXPECT_EQ(os::memory_limit_bytes(root.path()), 5000);

  root.write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "4000\n");
  EXPECT_EQ(os::memory_limit_bytes(root.path()), 4000);
}

}  // namespace
}  // namespace sb::test
