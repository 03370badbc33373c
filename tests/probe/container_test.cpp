#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>
#include <cstdlib>
#include <future>

#include "os/mapped_memory.hpp"
#include "os/topology.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

/// Does what Docker's default filter does to mbind, for this thread alone.
bool forbid_placing_memory() {
  std::array<sock_filter, 4> steps = {{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                       {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_mbind},
                                       {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EPERM},
                                       {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
  const sock_fprog filter{steps.size(), steps.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

void place_memory_in_a_container(const char* machine) {
  setenv("HWLOC_SYNTHETIC", machine, 1);
  setenv("HWLOC_THISSYSTEM", "1", 1);
  const os::Topology topology;
  unsetenv("HWLOC_SYNTHETIC");
  unsetenv("HWLOC_THISSYSTEM");
  std::async(std::launch::async, [&] {
    ASSERT_TRUE(forbid_placing_memory());
    const os::MappedMemory memory(4096);
    topology.place_memory(memory.data(), memory.bytes(), std::array{0});
  }).get();
}

TEST(InAContainer, MemoryThatCannotBePlacedMattersOnlyWithSeveralNumaNodes) {
  EXPECT_NO_THROW(place_memory_in_a_container("numa:1 pu:1024"));
  EXPECT_THROW(place_memory_in_a_container("numa:2 pu:512"), NoHardware);
}

}  // namespace
}  // namespace sb::test
